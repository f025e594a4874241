#pragma once

#include "engine/session/session.h"

#include <QJsonObject>

/// The settings that belong to a chat, as chats, presets and exported files keep them: a JSON object with the system
/// prompt and each number that the user has chosen.
namespace parlor::app {

constexpr auto systemPromptName = "systemPrompt";

QString systemPromptIn(const QJsonObject& values);

/// A number that is not among the values is the model's.
ReplyOptions replyOptionsFrom(const QJsonObject& values, const Sampling& recommended);

} // namespace parlor::app
