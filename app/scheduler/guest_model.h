#pragma once

#include "app/scheduler/running_model.h"

#include <future>
#include <thread>

namespace parlor::app {

/// A guest does not fit beside what is loaded.
class NoRoomForGuest : public Error {
public:
    NoRoomForGuest(const std::string& name, const MemoryNeed& need, std::uint64_t freeBytes);

    std::uint64_t lackingBytes;
};

/// A model beside the main one. It loads on a thread of its own, so that the user's replies go on meanwhile.
class GuestModel {
public:
    /// `onLoaded` is called on that thread, whatever the outcome.
    GuestModel(std::filesystem::path path, GuestSetup setup, Threads threads, std::uint64_t freeBytes,
               std::function<void()> onLoaded);

    const std::filesystem::path& path() const { return path_; }

    /// Null while it loads. If that has failed, this throws the cause, and must not be called again.
    RunningModel* get();

private:
    std::filesystem::path path_;
    std::future<std::unique_ptr<RunningModel>> loading_;
    std::unique_ptr<RunningModel> model_;
    std::jthread loader_;
};

} // namespace parlor::app
