#pragma once

#include "app/inference/requests.h"

namespace parlor::app {

/// The one loaded model and its cache. A change that fails leaves what was there before.
class ModelSlot {
public:
    using MemoryProbe = std::function<std::uint64_t()>;
    using ProgressSink = std::function<void(LoadProgress)>;

    explicit ModelSlot(MemoryProbe probe);

    /// Replaces the model. Where the two do not fit together the old one goes first, and is loaded again if the new
    /// one throws.
    void load(const ModelFile& file, const ModelSetup& setup, const std::stop_token& stop, const ProgressSink& sink);

    /// Replaces the cache with an empty one of another length.
    void resize(int context);

    void unload();

    /// Holds for later models too.
    void setThreads(int threads);

    std::optional<LoadedModel> describe() const;

    /// Null without a model.
    Session* session() const { return running_ ? running_->session.get() : nullptr; }

private:
    struct Running {
        ModelSetup setup;
        std::unique_ptr<Engine> engine;
        std::unique_ptr<Session> session;
    };

    std::unique_ptr<Running> start(const ModelFile& file, const ModelSetup& setup, LoadOptions options) const;

    MemoryProbe freeMemory_;
    std::unique_ptr<Running> running_;
    int threads_ = 0;
};

} // namespace parlor::app
