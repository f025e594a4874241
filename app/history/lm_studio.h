#pragma once

#include <QJsonObject>

namespace parlor::app {

class HistoryReading;

inline constexpr auto lmStudioEnding = ".conversation.json";

/// What one of LM Studio's files holds. Its path says where its pictures are, and which folder it was put in.
void readLmStudioChat(const QJsonObject& json, const QString& file, HistoryReading& reading);

} // namespace parlor::app
