#pragma once

#include <QString>

namespace parlor::app {

class HistoryReading;

/// A thread is a folder with these two files.
inline constexpr auto janThreadFile = "thread.json";
inline constexpr auto janMessagesFile = "messages.jsonl";

/// `folder` ends with a slash, or is empty for the top.
void readJanThread(const QString& folder, HistoryReading& reading);

} // namespace parlor::app
