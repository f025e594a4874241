#pragma once

#include "app/inference/cache_folder.h"
#include "engine/session/session.h"

#include <map>

namespace parlor::app {

struct ReadAheadRequest;

using MemoryProbe = std::function<std::uint64_t()>;

/// One model's sessions, by chat. A chat's stays in memory while it is in view, in use or not yet saved; after that it
/// comes back from its file. Ids of 0 and below have no file.
class ChatCaches {
public:
    /// A context of 0 is the model's default. Throws an Error if one such cache cannot fit in memory. `makeRoom`
    /// is called when a later one would not.
    ChatCaches(Engine& engine, const SessionOptions& options, const CacheFolder& folder, MemoryProbe freeMemory,
               std::function<void()> makeRoom);
    /// Saves what is unsaved.
    ~ChatCaches();
    ChatCaches(const ChatCaches&) = delete;
    ChatCaches& operator=(const ChatCaches&) = delete;

    int capacity() const { return options_.context; }

    /// Null unless it is in memory.
    const Session* find(qint64 chatId) const;
    bool hasFile(qint64 chatId) const;

    /// From memory, from its file, or new. Null if `stop` ended the restoring. It is in use while the pointer is held.
    std::shared_ptr<Session> open(qint64 chatId, const std::stop_token& stop);

    /// Gives what was read ahead for the chat with no id to one that has no cache.
    void adoptNewChat(qint64 chatId);

    /// Whether its session may have read some of a draft, rather than only what was sent.
    void setHoldsUnsent(qint64 chatId, bool holds);
    /// Winds such a session back to what is left of the draft, and has a file that held any of it written anew.
    void eraseUnsent(const ReadAheadRequest& remaining);

    void markUnsaved(qint64 chatId);
    /// Takes a few milliseconds. Returns whether all is saved, or cannot be.
    bool saveSome();

    /// Frees the chats that are saved and not in use, apart from that one.
    void keepOnly(qint64 chatId);
    void forget(qint64 chatId) { entries_.erase(chatId); }

private:
    struct Entry {
        std::shared_ptr<Session> session;
        bool isUnsaved = false;
        bool holdsUnsent = false;

        bool isIdle() const { return session.use_count() == 1 && !isUnsaved; }
    };

    std::filesystem::path fileFor(qint64 chatId) const { return folder_.fileFor(chatId, engine_.info().path); }
    void saveAll();

    Engine& engine_;
    const CacheFolder& folder_;
    MemoryProbe freeMemory_;
    std::function<void()> makeRoom_;
    SessionOptions options_;
    bool areHere_; ///< On hosts, they take none of this memory and have no files.
    std::map<qint64, Entry> entries_;
};

} // namespace parlor::app
