#pragma once

#include "app/message/conversation.h"

#include <functional>

namespace parlor::app {

class HistoryReading;
class LeftOut;

inline constexpr auto archiveManifestFile = "parlor-archive.json";

struct ArchiveContents {
    QList<Project> projects;
    ChatMessage unsent; ///< Of the chat that has not begun.
    qsizetype chats = 0;
    /// Called once for each, in order. It gives none for a chat that has been deleted meanwhile.
    std::function<std::optional<Conversation>(qsizetype)> chatAt;
};

/// Throws an Error that names the cause, and then leaves any older file as it was.
void writeChatArchive(const QString& path, const ArchiveContents& contents, LeftOut& leftOut);

void readChatArchive(HistoryReading& reading);

} // namespace parlor::app
