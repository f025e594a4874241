#pragma once

namespace parlor::app {

class SqlConnection;

constexpr int chatSchemaVersion = 3;
/// The version of the first release, and so the oldest that can be brought up to date.
constexpr int oldestChatSchemaVersion = 2;

/// Brings a database up to date, and ends the replies that the last run left, in one transaction. Version 0 is empty.
void upgradeChatSchema(SqlConnection& connection, int version);

} // namespace parlor::app
