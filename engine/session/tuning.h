#pragma once

#include "engine/session/engine.h"

/// What Parlor's own programs need to fit a model to a machine. It may change in any release.
namespace parlor {

/// Where some of the engine's time went. The names are for people, and may change.
struct OperationTime {
    std::string name;
    double seconds = 0;
    double aloneSeconds = 0;   ///< The part that ran on one thread.
    double waitingSeconds = 0; ///< What a thread spent, on average, waiting for the others during the rest.
};

/// Work to be timed, apart from any session.
struct Trial {
    int threads = 1;
    int tokens = 1; ///< In one batch of a prompt; 1 is decoding.
    int depth = 0;  ///< Tokens before them.
};

/// Times an engine whose layers run in this process.
class Stopwatch {
public:
    explicit Stopwatch(Engine& engine) : engine_(engine) {}

    /// In seconds; empty if it was stopped.
    std::optional<double> time(const Trial& trial, const std::stop_token& stop = {});

    /// Runs `work`, which must not change the threads, and says where its time went, longest first.
    std::vector<OperationTime> profile(const std::function<void()>& work);

private:
    Engine& engine_;
};

/// The numbers of threads that are worth a Trial on this machine, rising.
std::vector<int> threadChoices();

/// An Engine reads the weights from the disk as it runs, unless this much memory is free beside them.
inline constexpr std::uint64_t memoryHeadroom = 300'000'000;

} // namespace parlor
