#pragma once

#include "app/content/attachments/attachment.h"

#include <stop_token>

namespace parlor::app {

/// The text of a file, by what it holds rather than by its name. Throws an Error that says why not and what to do, or
/// Cancelled. For any thread.
Attachment readAttachment(const QString& path, const std::stop_token& stop = {});

/// Why a picture is refused.
QString pictureRefusal();

} // namespace parlor::app
