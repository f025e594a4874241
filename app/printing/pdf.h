#pragma once

#include "app/message/conversation.h"

namespace parlor::app {

/// The branch in view as pages of the paper that the locale uses. For any QThread, while the
/// application lives. Throws an Error.
QByteArray toPdf(const Conversation& chat);

} // namespace parlor::app
