#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace parlor {

/// Another program, started with no shell, no input and no terminal, so that Ctrl+C does not reach it.
class ChildProcess {
public:
    /// In a list of descriptors: no input, or output that is kept for output().
    static constexpr int usual = -1;

    /// The first argument is the program's path. Throws an Error that names it. The program gets copies of
    /// `descriptors` as its own, numbered from 0 (standard input) on.
    explicit ChildProcess(const std::vector<std::string>& arguments, const std::vector<int>& descriptors = {});
    /// Asks it to end, and kills it if it does not. Nothing that it started is left either.
    ~ChildProcess();
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;

    /// Its exit status as a shell gives it; empty if it is still running after `patience`.
    std::optional<int> wait(std::chrono::milliseconds patience);

    /// The end of what it has written to standard output and standard error.
    std::string output() const;

private:
    int output_;
    int id_ = 0;
    std::optional<int> status_;
    std::jthread parent_; ///< Starts it and then waits, since Linux tells a child of the end of that thread.
};

} // namespace parlor
