#include "engine/base/system/drivers.h"

#include "engine/base/system/driver_crashes.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

namespace parlor {
namespace {

/// SIGBUS belongs to the mapped files. A process that is killed or interrupted says nothing about a driver.
constexpr std::array crashSignals{SIGSEGV, SIGABRT, SIGILL, SIGFPE};

std::array<struct sigaction, NSIG> earlierActions;

void noteCrash(int signal) {
    const char* name = crashes::suspect(gettid() == getpid());
    if (const int file = name != nullptr ? open(crashes::file(), O_WRONLY | O_CREAT | O_APPEND, 0600) : -1; file >= 0) {
        char newline = '\n';
        const std::array<iovec, 2> line{{{const_cast<char*>(name), std::strlen(name)}, {&newline, 1}}};
        [[maybe_unused]] const auto written = writev(file, line.data(), line.size());
    }
    sigaction(signal, &earlierActions[signal], nullptr);
    raise(signal);
}

} // namespace

bool hasGpuHardware() {
    std::error_code missing;
    for (const auto& node : std::filesystem::directory_iterator("/dev/dri", missing))
        if (node.path().filename().native().starts_with("renderD"))
            return true;
    return std::filesystem::exists("/dev/nvidiactl", missing);
}

void crashes::installHandler() {
    struct sigaction action{};
    action.sa_handler = noteCrash;
    for (const int signal : crashSignals)
        sigaction(signal, &action, &earlierActions[signal]);
}

} // namespace parlor
