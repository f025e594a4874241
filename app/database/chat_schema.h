#pragma once

namespace parlor::app {

class SqlConnection;

constexpr int chatSchemaVersion = 3;

/// Brings an empty or older database up to date, and ends the replies that the last run left, in one transaction.
void upgradeChatSchema(SqlConnection& connection, int version);

} // namespace parlor::app
