#pragma once

#include <QByteArray>

#include <stop_token>

namespace parlor::app {

struct Attachment;

/// Fills in the text, pages and omissions of an office file or a book, which are all ZIP archives.
void readArchive(const QByteArray& bytes, Attachment& attachment, const std::stop_token& stop);

} // namespace parlor::app
