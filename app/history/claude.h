#pragma once

#include <QJsonObject>

namespace parlor::app {

class HistoryReading;

/// An item of Claude's conversations.json.
void readClaudeChat(const QJsonObject& json, HistoryReading& reading);

/// An item of its projects.json, or a file in projects/.
void readClaudeProject(const QJsonObject& json, HistoryReading& reading);

} // namespace parlor::app
