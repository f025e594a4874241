#pragma once

#include "engine/session/session.h"

#include <list>

namespace parlor::app {

class RunningModel;
using MemoryProbe = std::function<std::uint64_t()>;

/// One model's sessions for the API. A request names no conversation, so it gets the session that has read the most of
/// its prompt: that very one if it carries on from there, and otherwise a copy, which leaves the other conversation its
/// cache. A session is in use while its pointer is held.
class ApiCaches {
public:
    static constexpr std::size_t mostIdle = 32;

    struct Wish {
        bool isChat = true;
        std::optional<int> maxTokens = {};
        std::function<std::vector<Overlap>(std::span<const Session* const>)> compare;
    };

    /// Why a wish cannot be met yet. It says when to try again, since comparing takes a while.
    struct Delay {
        std::weak_ptr<Session> reader = {}; ///< It is reading what the prompt shares with it. Unset if memory is short.
        int sharedTokens = 0;
        std::uint64_t releases = 0;

        bool isForMemory() const { return sharedTokens == 0; }
    };

    struct Grant {
        std::shared_ptr<Session> session = nullptr; ///< Null only while another is in use.
        int branchAt = 0;                           ///< For its ReplyOptions.
        Delay delay = {};                           ///< Without a session.
    };

    explicit ApiCaches(RunningModel& model) : model_(model) {}

    /// Throws what the comparison does.
    Grant take(const Wish& wish, const MemoryProbe& freeMemory);
    bool isOver(const Delay& delay) const;
    /// Keeps it for a later request, and frees others if there are too many. A copy goes at once unless it is wanted.
    void release(std::shared_ptr<Session> session, bool keepsCopy, const MemoryProbe& freeMemory);

    /// Any of them, to measure a prompt with. Throws an Error if there is none, and no room for one.
    const Session& any();
    std::uint64_t idleBytes() const;
    /// What the sessions in use may yet come to take.
    std::uint64_t unmetClaims() const;
    void dropIdle() { entries_.remove_if(std::mem_fn(&Entry::isIdle)); }
    void clear() { entries_.clear(); }

private:
    struct Entry {
        std::shared_ptr<Session> session;
        bool isChat = true;
        bool isCopy = false;
        std::uint64_t claimedBytes = 0; ///< What its request may bring it to.

        bool isIdle() const { return session.use_count() == 1; }
    };
    using Entries = std::list<Entry>;

    std::uint64_t roomBy(const MemoryProbe& freeMemory) const;
    bool canCopy() const;
    /// The idle one that would be missed least, apart from `spared`; or the end.
    Entries::iterator leastMissed(const Entry* spared = nullptr);
    /// Frees idle ones for a request that will take `bytes` more. Returns false, having freed none, if that is in vain.
    bool makeRoom(std::uint64_t bytes, std::uint64_t freeBytes, const Entry& spared);
    /// A new one or, where none fits, an idle one; or the end.
    Entries::iterator vacant();

    RunningModel& model_;
    Entries entries_; ///< The one that was used longest ago is first.
    std::uint64_t releases_ = 0;
};

} // namespace parlor::app
