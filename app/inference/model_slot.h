#pragma once

#include "app/inference/chat_caches.h"
#include "app/inference/requests.h"

namespace parlor::app {

/// The one loaded model and its caches. A change that fails leaves what was there before.
class ModelSlot {
public:
    using ProgressSink = std::function<void(LoadProgress)>;

    /// `makeRoom` frees what else the program holds, when a chat's cache or the waking model would not fit.
    explicit ModelSlot(MemoryProbe probe, std::function<void()> makeRoom = [] {});

    /// Replaces the model. Where the two do not fit together the old one goes first, and is loaded again if the new
    /// one throws.
    void load(const ModelFile& file, const ModelSetup& setup, const std::stop_token& stop, const ProgressSink& sink);

    /// Replaces the caches with empty ones of another length.
    void resize(int context);

    void unload();

    /// Frees the model's memory, but goes on standing for it.
    void sleep();
    bool isAsleep() const { return loaded_ && !running_; }
    /// Loads a sleeping model again, with the capacity that its saved caches have. Throws an Error if there is no
    /// model.
    ChatCaches& wake(const std::stop_token& stop);

    /// Holds for later models too.
    void setThreads(Threads threads);
    Threads threads() const { return threads_; }

    const std::optional<LoadedModel>& describe() const { return loaded_; }

    /// Null without a model, or while it sleeps.
    Engine* engine() const { return running_ ? running_->engine.get() : nullptr; }
    ChatCaches* caches() const { return running_ ? running_->caches.get() : nullptr; }

    CacheFolder& folder() { return folder_; }

private:
    struct Running {
        ModelSetup setup;
        std::optional<ModelFile> draft;
        QString draftProblem;
        std::unique_ptr<Engine> engine;
        std::vector<HostShare> hosts;
        std::unique_ptr<ChatCaches> caches;
    };

    /// `capacity`, if given, stands in for the setup's context.
    void start(const ModelFile& file, const ModelSetup& setup, LoadOptions options, std::optional<int> capacity = {});
    std::unique_ptr<ChatCaches> cachesFor(Engine& engine, int context, CacheType type) const;
    void noteWhatRuns();

    MemoryProbe freeMemory_;
    std::function<void()> makeRoom_;
    CacheFolder folder_;
    std::unique_ptr<Running> running_;
    std::optional<LoadedModel> loaded_;
    Threads threads_;
};

} // namespace parlor::app
