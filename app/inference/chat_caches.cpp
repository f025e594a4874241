#include "app/inference/chat_caches.h"

#include "app/inference/requests.h"
#include "engine/base/system/memory.h"

#include <spdlog/spdlog.h>

namespace parlor::app {
namespace {

/// The most that a file can take and still leave the disk some room, which the chats themselves need.
std::uint64_t roomFor(const std::filesystem::path& file) {
    constexpr std::uint64_t reserve = 500'000'000;
    std::error_code missing;
    const std::uint64_t size = std::filesystem::file_size(file, missing);
    const std::uint64_t room = std::filesystem::space(file.parent_path()).available + (missing ? 0 : size);
    return room - std::min(room, reserve);
}

/// Deletes a file that is stale or damaged. One that cannot be opened now may be of use later.
bool restore(Session& session, qint64 chatId, const std::filesystem::path& file, const std::stop_token& stop) {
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

ChatCaches::ChatCaches(Engine& engine, const SessionOptions& options, const CacheFolder& folder, MemoryProbe freeMemory,
                       std::function<void()> makeRoom)
    : engine_(engine), folder_(folder), freeMemory_(std::move(freeMemory)), makeRoom_(std::move(makeRoom)),
      options_(options), areHere_(engine.hosts().empty()) {
    const auto first = std::make_shared<Session>(engine, options);
    options_.context = first->capacity();
    entries_[0] = {first};
}

ChatCaches::~ChatCaches() {
    saveAll();
}

const Session* ChatCaches::find(qint64 chatId) const {
    const auto entry = entries_.find(chatId);
    return entry != entries_.end() ? entry->second.session.get() : nullptr;
}

bool ChatCaches::hasFile(qint64 chatId) const {
    std::error_code unreadable;
    return areHere_ && chatId > 0 && folder_.isUsable() && std::filesystem::exists(fileFor(chatId), unreadable);
}

std::shared_ptr<Session> ChatCaches::open(qint64 chatId, const std::stop_token& stop) {
    if (entries_.contains(chatId))
        return entries_[chatId].session;
    if (const MemoryNeed need = engine_.file().memoryNeed(capacity(), options_.cache);
        areHere_ && freeMemory_() < need.cache + need.snapshots) {
        saveAll();
        std::erase_if(entries_, [](const auto& entry) { return entry.second.isIdle(); });
        trimHeap();
        if (freeMemory_() < need.cache + need.snapshots) {
            makeRoom_();
            trimHeap();
        }
    }

    auto session = std::make_shared<Session>(engine_, options_);
    if (hasFile(chatId) && !restore(*session, chatId, fileFor(chatId), stop) && stop.stop_requested())
        return nullptr;
    entries_[chatId] = {.session = session,
                        .holdsUnsent = hasFile(chatId) && CacheFolder::holdsUnsent(fileFor(chatId))};
    return session;
}

void ChatCaches::adoptNewChat(qint64 chatId) {
    if (chatId <= 0 || entries_.contains(chatId) || !entries_.contains(0) || !entries_[0].isIdle() || hasFile(chatId))
        return;
    entries_[chatId] = entries_[0];
    entries_.erase(0);
}

void ChatCaches::setHoldsUnsent(qint64 chatId, bool holds) {
    if (entries_.contains(chatId))
        entries_[chatId].holdsUnsent = holds;
}

void ChatCaches::eraseUnsent(const ReadAheadRequest& remaining) {
    const qint64 chatId = remaining.chatId;
    if (!entries_.contains(chatId))
        return;
    if (hasFile(chatId) && CacheFolder::holdsUnsent(fileFor(chatId)))
        markUnsaved(chatId);
    try {
        // Starting drops what differs, and reads nothing.
        if (entries_[chatId].holdsUnsent)
            entries_[chatId].session->startReadingAhead(remaining.messages, remaining.chat);
        entries_[chatId].holdsUnsent &= !remaining.messages.back().content.empty();
    } catch (const Error&) {
        forget(chatId);
    }
}

void ChatCaches::markUnsaved(qint64 chatId) {
    if (areHere_ && chatId > 0 && entries_.contains(chatId))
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
        // A file is only added to, so it would keep a draft that the session has dropped.
        if (entry.holdsUnsent)
            CacheFolder::markUnsent(file);
        else if (CacheFolder::holdsUnsent(file))
            CacheFolder::remove(file);
        entry.isUnsaved = !entry.session->save(file, std::min(folder_.limit(), roomFor(file)));
        folder_.trim();
    } catch (const std::exception& error) {
        spdlog::warn("The cache of chat {} was not saved: {}", chatId, error.what());
    }
    return false;
}

void ChatCaches::saveAll() {
    while (!saveSome()) {
    }
}

void ChatCaches::keepOnly(qint64 chatId) {
    const auto isSpare = [&](const auto& entry) {
        return entry.first != chatId && (entry.first > 0 || entry.first == noChat) && entry.second.isIdle();
    };
    if (std::erase_if(entries_, isSpare) > 0)
        trimHeap();
}

} // namespace parlor::app
