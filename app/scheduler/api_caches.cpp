#include "app/scheduler/api_caches.h"

#include "app/scheduler/running_model.h"

#include <algorithm>

namespace parlor::app {
namespace {

/// Reading a token takes longer than copying this many from another cache, by far.
constexpr int copiedForOneRead = 64;
/// A request waits for another that is reading at least this much of its prompt.
constexpr int worthWaitingFor = 64;
/// However short the memory, so that an editor's chat and its autocomplete can take turns.
constexpr std::size_t fewestIdle = 2;
/// Idle caches take no more than this part of the memory that would be free without them.
constexpr std::uint64_t partOfFreeMemory = 3;

/// The same prompt again loses only its earlier reply, which may well be quicker to read than the prompt is to copy.
bool losesNothing(const Session& session, const Overlap& overlap) {
    const bool isRepeat = overlap.sharedTokens == overlap.promptTokens;
    return overlap.isSequel ||
           session.usedTokens() - overlap.reusedTokens <= (isRepeat ? overlap.reusedTokens / copiedForOneRead : 0);
}

/// Where it parts from a cache that could not go back that far; or else after its system prompt; or else at its end.
int branchOf(std::span<const Overlap> overlaps, int reused) {
    const int shared = std::ranges::max(overlaps, {}, &Overlap::sharedTokens).sharedTokens;
    for (const int length : {shared, overlaps.front().systemTokens})
        if (length >= reused + worthWaitingFor)
            return length;
    return overlaps.front().promptTokens;
}

} // namespace

ApiCaches::Grant ApiCaches::take(const Wish& wish, const MemoryProbe& freeMemory) {
    std::vector<const Session*> sessions;
    for (const Entry& entry : entries_)
        sessions.push_back(entry.session.get());
    if (sessions.empty())
        sessions.push_back(&any());
    const std::vector<Overlap> overlaps = wish.compare(sessions);

    auto source = entries_.begin();
    std::pair best{-1, false};
    Delay delay;
    auto overlap = overlaps.begin();
    for (auto entry = entries_.begin(); entry != entries_.end(); ++entry, ++overlap) {
        const bool isUsable = entry->isIdle() || canCopy();
        const std::pair rank{isUsable ? overlap->reusedTokens : 0,
                             entry->isIdle() && losesNothing(*entry->session, *overlap)};
        if (rank >= best) {
            best = rank;
            source = entry;
        }
        if (!entry->isIdle() && canCopy() &&
            overlap->sharedTokens > std::max(entry->session->usedTokens(), delay.sharedTokens))
            delay = {entry->session, overlap->sharedTokens, releases_};
    }
    const auto [reused, isInPlace] = best;
    if (delay.sharedTokens >= reused + worthWaitingFor)
        return {.delay = delay};
    const Delay forMemory{.releases = releases_};

    const int capacity = model_.describe().capacity;
    const int prompt = overlaps.front().promptTokens;
    const int reach = prompt + std::min(wish.maxTokens.value_or(capacity), capacity - prompt);
    const std::uint64_t held = source->session->heldBytes();
    const bool isWorthCopying = reused > 0 && reused >= source->session->usedTokens() / copiedForOneRead;
    const std::uint64_t claim = std::max(model_.sessionBytes(reach), isInPlace || isWorthCopying ? held : 0);
    const bool hasRoom = makeRoom(isInPlace ? claim - held : claim, roomBy(freeMemory), *source);
    if (!hasRoom && !std::ranges::all_of(entries_, &Entry::isIdle))
        return {.delay = forMemory};

    const bool takesSource =
        isInPlace || !hasRoom || (!canCopy() && source->isIdle() && 2 * reused >= source->session->usedTokens());
    const auto taken = takesSource ? source : vacant();
    if (taken == entries_.end())
        return {.delay = forMemory};
    taken->isCopy = taken != source && isWorthCopying && canCopy();
    if (taken->isCopy)
        taken->session->copyFrom(*source->session);
    taken->isChat = wish.isChat;
    taken->claimedBytes = claim;
    return {taken->session, branchOf(overlaps, reused)};
}

bool ApiCaches::isOver(const Delay& delay) const {
    const std::shared_ptr<Session> reader = delay.reader.lock();
    return releases_ != delay.releases || std::ranges::all_of(entries_, &Entry::isIdle) ||
           (reader && reader->usedTokens() >= delay.sharedTokens);
}

void ApiCaches::release(std::shared_ptr<Session> session, bool keepsCopy, const MemoryProbe& freeMemory) {
    ++releases_;
    const auto entry = std::ranges::find(entries_, session, &Entry::session);
    session.reset();
    if (entry == entries_.end())
        return;
    if (keepsCopy || !entry->isCopy)
        entries_.splice(entries_.end(), entries_, entry);
    else
        entries_.erase(entry);

    std::size_t count = std::ranges::count_if(entries_, &Entry::isIdle);
    std::uint64_t bytes = idleBytes();
    const std::uint64_t mostBytes = roomBy(freeMemory) / partOfFreeMemory + bytes / partOfFreeMemory;
    for (; count > fewestIdle && (count > mostIdle || bytes > mostBytes); --count) {
        const auto spare = leastMissed();
        bytes -= spare->session->heldBytes();
        entries_.erase(spare);
    }
}

const Session& ApiCaches::any() {
    if (entries_.empty())
        entries_.push_back({model_.newSession()});
    return *entries_.front().session;
}

std::uint64_t ApiCaches::idleBytes() const {
    std::uint64_t bytes = 0;
    for (const Entry& entry : entries_)
        bytes += entry.isIdle() ? entry.session->heldBytes() : 0;
    return bytes;
}

std::uint64_t ApiCaches::unmetClaims() const {
    std::uint64_t bytes = 0;
    for (const Entry& entry : entries_)
        if (!entry.isIdle())
            bytes += entry.claimedBytes - std::min(entry.claimedBytes, entry.session->heldBytes());
    return bytes;
}

std::uint64_t ApiCaches::roomBy(const MemoryProbe& freeMemory) const {
    const std::vector<HostShare>& hosts = model_.describe().hosts;
    if (hosts.empty())
        return freeMemory();
    // Each host holds its layers' part of every cache, so the fullest one decides.
    std::uint64_t room = UINT64_MAX;
    for (const HostShare& host : hosts)
        if (host.layers > 0)
            room = std::min(room, (host.freeBytes - std::min(host.freeBytes, host.weightBytes)) / host.layers *
                                      model_.describe().info.layers);
    for (const Entry& entry : entries_)
        room -= std::min(room, entry.session->heldBytes());
    return room;
}

bool ApiCaches::canCopy() const {
    return model_.describe().hosts.empty();
}

/// Autocomplete makes a cache at every pause in the typing, which must not push out the chats'.
ApiCaches::Entries::iterator ApiCaches::leastMissed(const Entry* spared) {
    const auto isSpare = [&](const Entry& entry) { return entry.isIdle() && &entry != spared; };
    const auto countOf = [&](bool isChat) {
        return std::ranges::count_if(entries_, [&](const Entry& one) { return isSpare(one) && one.isChat == isChat; });
    };
    const bool dropsChat = countOf(true) > countOf(false);
    return std::ranges::find_if(entries_, [&](const Entry& one) { return isSpare(one) && one.isChat == dropsChat; });
}

bool ApiCaches::makeRoom(std::uint64_t bytes, std::uint64_t freeBytes, const Entry& spared) {
    const std::uint64_t spare = idleBytes() - (spared.isIdle() ? spared.session->heldBytes() : 0);
    const std::uint64_t needed = MemoryNeed{.cache = bytes + unmetClaims()}.withHeadroom();
    std::uint64_t lacking = needed - std::min(needed, freeBytes);
    const bool isEnough = lacking <= spare;
    // A request that is alone runs all the same, with what can be had.
    if (!isEnough && !std::ranges::all_of(entries_, &Entry::isIdle))
        return false;
    for (auto entry = leastMissed(&spared); lacking > 0 && entry != entries_.end(); entry = leastMissed(&spared)) {
        lacking -= std::min(lacking, entry->session->heldBytes());
        entries_.erase(entry);
    }
    return isEnough;
}

ApiCaches::Entries::iterator ApiCaches::vacant() try {
    return entries_.insert(entries_.end(), {model_.newSession()});
} catch (const Error&) {
    return leastMissed();
}

} // namespace parlor::app
