#pragma once

#include "app/scheduler/api_caches.h"
#include "app/scheduler/file_identities.h"
#include "app/scheduler/model_setup.h"

namespace parlor::app {

/// A checked model, and the files that it was read from.
struct ModelSource {
    /// Throws an Error that names the cause if the model would not run.
    static ModelSource open(const std::filesystem::path& path, const std::filesystem::path& projector = {});

    ModelFile file;
    FileIdentities identities;
};

/// A model in memory, which makes sessions of one capacity. They must be destroyed before it is.
class RunningModel {
public:
    /// Of `options`, only the progress and the stop token count. `capacity`, if given, stands in for the setup's
    /// context. Throws if the model cannot be loaded, or if not even one session fits beside it.
    RunningModel(ModelSource source, const ModelSetup& setup, Threads threads, LoadOptions options,
                 std::optional<int> capacity = {});

    const ModelSource& source() const { return source_; }
    Engine& engine() const { return *engine_; }
    const LoadedModel& describe() const { return description_; }

    /// Returns whether the engine has left its GPU since the last call. The description then follows it.
    bool followEngine();

    /// Applies to new sessions, and returns whether their capacity differs. Throws, having changed nothing, if one
    /// would not fit.
    bool resize(int context);

    /// The most that a session takes while it has no more than `tokens`.
    std::uint64_t sessionBytes(int tokens) const;
    bool hasRoomForSession(const MemoryProbe& freeMemory) const;
    std::shared_ptr<Session> newSession();
    /// One of another capacity. Throws an Error if it does not fit.
    std::shared_ptr<Session> makeSession(int context) const;

    /// The API has sessions of its own, so that no request disturbs a chat.
    ApiCaches& apiCaches() { return apiCaches_; }

private:
    void loadEngine(const LoadOptions& given);
    void describeEngine();
    void reserveSession(int context);

    ModelSource source_;
    LoadedModel description_;
    std::vector<std::string> deviceNotices_;
    std::unique_ptr<Engine> engine_;
    std::shared_ptr<Session> reserved_; ///< It proved that the context fits, and goes to whoever first needs one.
    ApiCaches apiCaches_{*this};
};

} // namespace parlor::app
