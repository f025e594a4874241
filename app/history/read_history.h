#pragma once

#include "app/history/history_reading.h"

namespace parlor::app {

/// Gives the sink each chat in a file, a ZIP or a folder, whichever app wrote it. A chat that cannot be read is only
/// reported. Throws Cancelled, or an Error that says what is wrong with the whole, perhaps after some of its chats.
void readHistory(const QString& path, HistorySink& sink, LeftOut& leftOut, const std::stop_token& stop = {});

} // namespace parlor::app
