#pragma once

#include "app/message/conversation.h"

namespace parlor::app {

/// The branch in view as one web page, which runs no script and fetches nothing. For any QThread, while the
/// application lives. Throws an Error.
QByteArray toHtml(const Conversation& chat);

} // namespace parlor::app
