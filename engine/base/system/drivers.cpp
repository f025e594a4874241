#include "engine/base/system/drivers.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <forward_list>
#include <mutex>

namespace parlor {
namespace {

/// SIGBUS belongs to the mapped files. A process that is killed or interrupted says nothing about a driver.
constexpr std::array crashSignals{SIGSEGV, SIGABRT, SIGILL, SIGFPE};

std::array<struct sigaction, NSIG> earlierActions;
std::atomic<const char*> crashFile = nullptr;
std::atomic<const char*> latestCall = nullptr;
thread_local const char* ownCall = nullptr;

void noteCrash(int signal) {
    // A driver has threads of its own, which work while it is waited for. The window's is none of them.
    const char* name = ownCall != nullptr || gettid() == getpid() ? ownCall : latestCall.load();
    if (const int file = name != nullptr ? open(crashFile, O_WRONLY | O_CREAT | O_APPEND, 0600) : -1; file >= 0) {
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

void noteDriverCrashesIn(const std::filesystem::path& file) {
    // None is ever freed, since the handler may be reading it.
    static std::forward_list<std::filesystem::path> files;
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    if (files.empty() || files.front() != file)
        files.push_front(file);
    if (crashFile.exchange(files.front().c_str()) != nullptr)
        return;
    struct sigaction action{};
    action.sa_handler = noteCrash;
    for (const int signal : crashSignals)
        sigaction(signal, &action, &earlierActions[signal]);
}

DriverCall::DriverCall(const std::string& name) {
    latestCall = ownCall = name.c_str();
}

DriverCall::~DriverCall() {
    latestCall = ownCall = nullptr;
}

} // namespace parlor
