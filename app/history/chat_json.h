#pragma once

#include "app/message/conversation.h"

/// The steps of toJson() and parseChat(), which an archive also takes.
namespace parlor::app {

inline constexpr std::size_t mostMessages = 100'000;
/// The store keeps a picture again for each message that has it.
inline constexpr std::size_t mostPictureBytes = 2'000'000'000;

/// A chat that is exported alone may be meant for others. In an archive, it also has what the user has not sent, and
/// its pictures come back byte for byte.
enum class ChatFile { Alone, InArchive };

QJsonObject jsonOfChat(const Conversation& chat, ChatFile file);

/// These two throw an Error that names the cause. The first checks the limits.
QJsonObject parseChatJson(const QByteArray& bytes);
Conversation chatFromJson(const QJsonObject& json, ChatFile file);

/// For a chat whose file gives none. It depends on what is said, and not on how the file spells it.
QString uidFromContent(const Conversation& chat);

} // namespace parlor::app
