#pragma once

#include <stop_token>
#include <thread>

namespace parlor::cli {

/// The exit status when Ctrl+C has cut a result short. A command asks for it by throwing Cancelled.
inline constexpr int interruptedStatus = 130;

/// From now on, Ctrl+C ends the program at once with that status.
void exitOnInterruption();

/// Catches the first Ctrl+C while it lives, for work that has something to finish or to tidy. A second one ends the
/// program.
class Interruption {
public:
    Interruption();
    ~Interruption();
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;

    /// Triggered on another thread.
    std::stop_token token() const { return source_.get_token(); }

private:
    void (*previous_)(int);
    std::stop_source source_;
    std::jthread watcher_;
};

} // namespace parlor::cli
