#include "app/cli/interruption.h"

#include "app/cli/console.h"

#include <atomic>
#include <csignal>
#include <cstdlib>

namespace parlor::cli {
namespace {

std::atomic<bool> interrupted = false;

void exitNow(int /*signal*/) {
    restoreTerminal();
    std::_Exit(interruptedStatus);
}

} // namespace

void exitOnInterruption() {
    std::signal(SIGINT, exitNow);
}

Interruption::Interruption() {
    interrupted = false;
    previous_ = std::signal(SIGINT, [](int signal) {
        interrupted = true;
        std::signal(signal, exitNow);
    });
    // A signal's handler may not request a stop itself, and a batch can take seconds.
    watcher_ = std::jthread([this](const std::stop_token& finished) {
        while (!finished.stop_requested() && !interrupted)
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        source_.request_stop();
    });
}

Interruption::~Interruption() {
    std::signal(SIGINT, previous_);
}

} // namespace parlor::cli
