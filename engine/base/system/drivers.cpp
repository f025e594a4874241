#include "engine/base/system/drivers.h"

#include "engine/base/system/driver_crashes.h"

#include <atomic>
#include <forward_list>
#include <mutex>

namespace parlor {
namespace {

std::atomic<const std::filesystem::path::value_type*> crashFile = nullptr;
std::atomic<const char*> latestCall = nullptr;
thread_local const char* ownCall = nullptr;

} // namespace

const char* crashes::suspect(bool isMainThread) {
    // A driver has threads of its own, which work while it is waited for. The window's is none of them.
    return ownCall != nullptr || isMainThread ? ownCall : latestCall.load();
}

const std::filesystem::path::value_type* crashes::file() {
    return crashFile;
}

void noteDriverCrashesIn(const std::filesystem::path& file) {
    // None is ever freed, since the handler may be reading it.
    static std::forward_list<std::filesystem::path> files;
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    if (files.empty() || files.front() != file)
        files.push_front(file);
    if (crashFile.exchange(files.front().c_str()) == nullptr)
        crashes::installHandler();
}

DriverCall::DriverCall(const std::string& name) {
    latestCall = ownCall = name.c_str();
}

DriverCall::~DriverCall() {
    latestCall = ownCall = nullptr;
}

} // namespace parlor
