#pragma once

#include "app/scheduler/file_identities.h"
#include "app/scheduler/model_setup.h"
#include "engine/session/session.h"

namespace parlor::app {

using MemoryProbe = std::function<std::uint64_t()>;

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

    /// Applies to new sessions, and returns whether their capacity differs. Throws, having changed nothing, if one
    /// would not fit.
    bool resize(int context);

    bool hasRoomForSession(const MemoryProbe& freeMemory) const;
    std::shared_ptr<Session> newSession();
    /// One of another capacity. Throws an Error if it does not fit.
    std::shared_ptr<Session> makeSession(int context) const;

    /// The API keeps a session for each kind of request, so that no request disturbs a chat.
    std::shared_ptr<Session> apiSession(int kind);
    void dropApiSessions() { apiSessions_.clear(); }

private:
    void loadEngine(LoadOptions options);
    void reserveSession(int context);

    ModelSource source_;
    LoadedModel description_;
    std::unique_ptr<Engine> engine_;
    std::shared_ptr<Session> reserved_; ///< It proved that the context fits, and goes to whoever first needs one.
    std::map<int, std::shared_ptr<Session>> apiSessions_;
};

} // namespace parlor::app
