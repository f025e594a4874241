#include "app/scheduler/chat_caches.h"

#include "engine/base/system/memory.h"

#include <spdlog/spdlog.h>

namespace parlor::app {
namespace {

/// Deletes a file that is stale or damaged. One that cannot be opened now may be of use later.
bool restore(Session& session, std::int64_t chatId, const std::filesystem::path& file, const std::stop_token& stop) {
    std::error_code readOnly;
    try {
        if (session.restore(file, stop)) {
            std::filesystem::last_write_time(file, std::filesystem::file_time_type::clock::now(), readOnly);
            spdlog::info("Restored {} tokens of chat {}", session.usedTokens(), chatId);
            return true;
        }
        if (!stop.stop_requested() && std::filesystem::remove(file, readOnly))
            spdlog::info("The cache of chat {} was stale or damaged, and has been dropped", chatId);
    } catch (const Error& error) {
        spdlog::warn("The cache of chat {} was not restored: {}", chatId, error.what());
    }
    return false;
}

} // namespace

ChatCaches::ChatCaches(RunningModel& model, const CacheFolder& folder, MemoryProbe freeMemory,
                       std::function<void()> makeRoom)
    : model_(model), folder_(folder), freeMemory_(std::move(freeMemory)), makeRoom_(std::move(makeRoom)) {}

ChatCaches::~ChatCaches() {
    saveAll();
}

const Session* ChatCaches::find(std::int64_t chatId) const {
    const auto entry = entries_.find(chatId);
    return entry != entries_.end() ? entry->second.session.get() : nullptr;
}

bool ChatCaches::hasFile(std::int64_t chatId) const {
    std::error_code unreadable;
    return canHaveFile(chatId) && folder_.isUsable() && std::filesystem::exists(fileFor(chatId), unreadable);
}

std::shared_ptr<Session> ChatCaches::open(std::int64_t chatId, const std::stop_token& stop) {
    if (entries_.contains(chatId))
        return entries_[chatId].session;
    makeRoomForSession();
    auto session = model_.newSession();
    if (hasFile(chatId) && !restore(*session, chatId, fileFor(chatId), stop) && stop.stop_requested())
        return nullptr;
    entries_[chatId] = {.session = session,
                        .holdsUnsent = hasFile(chatId) && CacheFolder::holdsUnsent(fileFor(chatId))};
    return session;
}

void ChatCaches::adoptNewChat(std::int64_t chatId) {
    if (chatId <= 0 || entries_.contains(chatId) || !entries_.contains(0) || !entries_[0].isIdle() || hasFile(chatId))
        return;
    entries_[chatId] = entries_[0];
    entries_.erase(0);
}

void ChatCaches::setHoldsUnsent(std::int64_t chatId, bool holds) {
    if (entries_.contains(chatId))
        entries_[chatId].holdsUnsent = holds;
}

void ChatCaches::eraseUnsent(std::int64_t chatId, std::span<const Message> remaining, const ChatOptions& chat) {
    if (!entries_.contains(chatId))
        return;
    if (hasFile(chatId) && CacheFolder::holdsUnsent(fileFor(chatId)))
        markUnsaved(chatId);
    try {
        // Starting drops what differs, and reads nothing.
        if (entries_[chatId].holdsUnsent)
            entries_[chatId].session->startReadingAhead(remaining, chat);
        entries_[chatId].holdsUnsent &= !remaining.back().content.empty() || !remaining.back().pictures.empty();
    } catch (const Error&) {
        forget(chatId);
    }
}

void ChatCaches::markUnsaved(std::int64_t chatId) {
    if (canHaveFile(chatId) && entries_.contains(chatId))
        entries_[chatId].isUnsaved = true;
}

bool ChatCaches::saveSome() {
    const auto unsaved = std::ranges::find_if(entries_, [](const auto& entry) { return entry.second.isUnsaved; });
    if (unsaved == entries_.end())
        return true;
    auto& [chatId, entry] = *unsaved;
    try {
        entry.isUnsaved = false;
        if (!folder_.isUsable())
            return false;
        const std::filesystem::path file = fileFor(chatId);
        // A file is only added to, so it would keep unsent text that the session has dropped.
        if (entry.holdsUnsent)
            CacheFolder::markUnsent(file);
        else if (CacheFolder::holdsUnsent(file))
            CacheFolder::remove(file);
        entry.isUnsaved = !entry.session->save(file, folder_.roomFor(file));
        folder_.trim();
    } catch (const std::exception& error) {
        spdlog::warn("The cache of chat {} was not saved: {}", chatId, error.what());
    }
    return false;
}

std::filesystem::path ChatCaches::fileFor(std::int64_t chatId) const {
    return folder_.fileFor(chatId, model_.describe().info.path);
}

/// The other chats go first, since they come back from their files.
void ChatCaches::makeRoomForSession() {
    if (model_.hasRoomForSession(freeMemory_))
        return;
    saveAll();
    std::erase_if(entries_, [](const auto& entry) { return entry.second.isIdle(); });
    trimHeap();
    if (model_.hasRoomForSession(freeMemory_))
        return;
    makeRoom_();
    trimHeap();
}

void ChatCaches::saveAll() {
    while (!saveSome()) {
    }
}

void ChatCaches::keepOnly(std::int64_t chatId) {
    const auto isSpare = [&](const auto& entry) {
        return entry.first != chatId && entry.first != 0 && entry.second.isIdle();
    };
    if (std::erase_if(entries_, isSpare) > 0)
        trimHeap();
}

} // namespace parlor::app
