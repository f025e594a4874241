#pragma once

#include "app/documents/attachment.h"

#include <QFileInfo>

#include <stop_token>

namespace parlor::app {

struct FolderEntry {
    QFileInfo file; ///< It is a folder only if that cannot be opened.
    QString name;   ///< Its path from the folder's own name on, such as "Notes/week 1.md".
};

/// The files in a folder and those below it, by name. What is hidden, programs' dependencies and links to folders are
/// left out. It ends once it has more than `most`. Throws Cancelled on request.
QList<FolderEntry> filesUnder(const QString& folder, qsizetype most, const std::stop_token& stop = {});

/// Likewise for a message. Throws an Error if there are none, or too many.
QList<FolderEntry> filesToAttach(const QString& folder);

/// Gives what was read from the entry its longer name.
Attachments namedAfter(const FolderEntry& entry, Attachments attachments);

} // namespace parlor::app
