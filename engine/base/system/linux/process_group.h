#pragma once

#include <array>

namespace parlor {

/// A child process and all that it starts. The system kills them when this is destroyed, or when this process ends in
/// whatever way. Only one that leaves the group on purpose, as a daemon does, goes on.
class ProcessGroup {
public:
    /// Throws an Error if the system has no room for it.
    ProcessGroup();
    ~ProcessGroup();
    ProcessGroup(const ProcessGroup&) = delete;
    ProcessGroup& operator=(const ProcessGroup&) = delete;

    /// For the child to call, between fork and exec. It loses the terminal, so that Ctrl+C does not reach it, and keeps
    /// no open file but the standard three.
    void lead() const noexcept;

    /// Sends SIGTERM to them all.
    void askToEnd() const;

private:
    std::array<int, 2> pipe_{};
};

} // namespace parlor
