#pragma once

#include "app/scheduler/chat_caches.h"
#include "app/scheduler/embedders.h"

#include <mutex>

namespace parlor::app {

class GuestModel;

/// Owns every model that the program has loaded: the main one, which the user chose and which has the chats' caches,
/// and at most one guest and two embedders, which the API's requests have named. A change that fails leaves the main
/// model as it was.
class Models {
public:
    /// How it reaches the tasks. The first two make them give up their sessions before a model or its memory goes.
    struct Users {
        std::function<void()> abandonAll = [] {};
        std::function<void()> abandonApi = [] {};
        std::function<void()> guestLoaded = [] {}; ///< Called on another thread.
    };
    using ProgressSink = std::function<void(LoadProgress)>;

    Models(MemoryProbe probe, Users users);
    ~Models();

    std::function<void(bool isAsleep)> onSleepChanged = [](bool /*isAsleep*/) {};
    /// The main model is of no more use.
    std::function<void(const HostLost&)> onHostLost = [](const HostLost& /*lost*/) {};
    /// The main model may be on other devices than before: it has woken, or has lost its GPU.
    std::function<void(const LoadedModel&)> onMoved = [](const LoadedModel& /*model*/) {};

    /// Replaces the main model. Where the two do not fit together the old one goes first, and is loaded again if the
    /// new one throws.
    void load(const ModelSource& source, const ModelSetup& setup, const std::stop_token& stop = {},
              const ProgressSink& sink = nullptr);
    /// Replaces the main model's caches with empty ones of another length.
    void resize(int context);
    void unload();

    /// Frees all the models' memory. The main one stays chosen, and its file is read anew when it wakes.
    void sleep();
    bool isAsleep() const { return chosen_ && !main_; }
    /// The main model, loaded again if it sleeps. Throws an Error if there is none.
    RunningModel& wake(const std::stop_token& stop = {});

    /// The main model, awake or not.
    const std::optional<LoadedModel>& describe() const { return chosen_; }
    /// Unlike the rest, any thread may call these two.
    std::shared_ptr<const Roster> roster() const;
    /// Empty without a main model.
    std::string mainName() const;
    /// These two are null without a main model, and while it sleeps.
    RunningModel* main() const { return main_.get(); }
    ChatCaches* caches() const { return caches_.get(); }

    /// The guest at that path, in place of any other. Null while it loads. Throws if it does not fit or does not run.
    RunningModel* guest(const std::filesystem::path& path);
    bool hasGuest() const { return guest_ != nullptr; }
    /// As Embedders::get(). It lasts until the next call of any kind.
    Embedder& embedder(const std::filesystem::path& path);
    bool hasEmbedder() const { return !embedders_.isEmpty(); }
    void dropEmbedders() { embedders_.clear(); }
    /// No task may hold a session of it.
    void dropGuest();
    const GuestSetup& guestSetup() const { return guestSetup_; }
    void setGuestSetup(GuestSetup setup);
    /// Ends the API's replies under way, and frees its caches and its models.
    void freeApiMemory();

    /// What is free, less what the API's replies may yet take, apart from that model's.
    std::uint64_t unclaimedMemory(const RunningModel* except = nullptr) const;

    CacheFolder& folder() { return folder_; }
    /// The cache of the chat in view stays in memory.
    std::int64_t shownChat() const { return shownChat_; }
    void showChat(std::int64_t chatId);
    void freeHiddenChats();

    /// Holds for later models too.
    void setThreads(Threads threads);
    Threads threads() const { return threads_; }

    bool isSpread() const { return main_ && !main_->describe().hosts.empty(); }
    /// Calls onHostLost if a host of the main model is out of reach.
    void checkHosts();
    /// Calls onMoved if the main model has lost its GPU.
    void checkGpu();

private:
    void startMain(const ModelSource& source, const ModelSetup& setup, const LoadOptions& options,
                   std::optional<int> capacity = {});
    void stopMain();
    void renewCaches();
    void choose(std::optional<LoadedModel> model);
    void releaseUsers();
    void publish();
    /// Returns false, having freed nothing, unless the API's idle caches have that much.
    bool freeIdleCaches(std::uint64_t bytes);

    MemoryProbe freeMemory_;
    Users users_;
    Threads threads_;
    CacheFolder folder_;
    std::int64_t shownChat_ = 0;

    std::optional<LoadedModel> chosen_;
    std::unique_ptr<RunningModel> main_;
    std::unique_ptr<ChatCaches> caches_;
    mutable std::mutex rosterMutex_;
    std::shared_ptr<const Roster> roster_ = std::make_shared<Roster>();

    GuestSetup guestSetup_;
    std::unique_ptr<GuestModel> guest_;
    RunningModel* loadedGuest_ = nullptr;
    Embedders embedders_;
};

} // namespace parlor::app
