#pragma once

#include "app/documents/attachment.h"

#include <stop_token>

class QIODevice;

namespace parlor::app {

/// The text of a file, by what it holds rather than by its name. Throws an Error that says why not and what to do, or
/// Cancelled. For any thread.
Attachment readAttachment(const QString& path, const std::stop_token& stop = {});
/// Likewise for what is open already, which may be a pipe.
Attachment readAttachment(const QString& name, QIODevice& source, const std::stop_token& stop = {});

/// Which pages of a PDF that have no text become pictures.
enum class Scans { All, OfFilesWithoutText };

/// These two also take a picture, and give one for each scanned page. Pictures lose their metadata.
Attachments readAttachments(const QString& path, Scans scans, const std::stop_token& stop = {});
Attachments readAttachments(const QString& name, QIODevice& source, Scans scans, const std::stop_token& stop = {});

} // namespace parlor::app
