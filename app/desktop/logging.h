#pragma once

class QString;

namespace parlor::app {

/// Sends spdlog's and Qt's messages to a rotating parlor.log in `folder`, and warnings to standard error too.
/// Nothing that a user or a model said may be logged, and that includes the error of a reply.
void startLogging(const QString& folder);

} // namespace parlor::app
