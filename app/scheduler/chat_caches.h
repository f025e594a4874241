#pragma once

#include "app/scheduler/cache_folder.h"
#include "app/scheduler/running_model.h"

namespace parlor::app {

/// One model's sessions, by chat. A chat's stays in memory while it is in view, in use or not yet saved; after that it
/// comes back from its file. Ids of 0 and below have no file, and 0 is the chat that has yet to get an id.
class ChatCaches {
public:
    /// `makeRoom` frees what else the program holds, when one more session would not fit.
    ChatCaches(RunningModel& model, const CacheFolder& folder, MemoryProbe freeMemory, std::function<void()> makeRoom);
    /// Saves what is unsaved.
    ~ChatCaches();
    ChatCaches(const ChatCaches&) = delete;
    ChatCaches& operator=(const ChatCaches&) = delete;

    /// Null unless it is in memory.
    const Session* find(std::int64_t chatId) const;
    bool hasFile(std::int64_t chatId) const;

    /// From memory, from its file, or new. Null if `stop` ended the restoring. It is in use while the pointer is held.
    std::shared_ptr<Session> open(std::int64_t chatId, const std::stop_token& stop = {});

    /// Gives what was read ahead for chat 0 to one that has no cache.
    void adoptNewChat(std::int64_t chatId);

    /// Whether its session may have read some of an unsent message.
    void setHoldsUnsent(std::int64_t chatId, bool holds);
    /// Winds such a session back to `remaining`, whose last message is what is left of the unsent one. A file that held
    /// any of that is written anew at the next save.
    void eraseUnsent(std::int64_t chatId, std::span<const Message> remaining, const ChatOptions& chat);

    void markUnsaved(std::int64_t chatId);
    /// Takes a few milliseconds. Returns whether all is saved, or cannot be.
    bool saveSome();

    /// Frees the chats that are saved and not in use, apart from that one and chat 0.
    void keepOnly(std::int64_t chatId);
    void forget(std::int64_t chatId) { entries_.erase(chatId); }

private:
    struct Entry {
        std::shared_ptr<Session> session;
        bool isUnsaved = false;
        bool holdsUnsent = false;

        bool isIdle() const { return session.use_count() == 1 && !isUnsaved; }
    };

    /// A cache that is spread over hosts cannot be saved.
    bool canHaveFile(std::int64_t chatId) const { return chatId > 0 && model_.describe().hosts.empty(); }
    std::filesystem::path fileFor(std::int64_t chatId) const;
    void makeRoomForSession();
    void saveAll();

    RunningModel& model_;
    const CacheFolder& folder_;
    MemoryProbe freeMemory_;
    std::function<void()> makeRoom_;
    std::map<std::int64_t, Entry> entries_;
};

} // namespace parlor::app
