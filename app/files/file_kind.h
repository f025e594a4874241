#pragma once

#include <QUrl>

namespace parlor::app {

/// What the user means by a file that is dropped on the window or named on the command line.
enum class FileKind { Document, Chat, Model };

/// A file that is neither a document nor a chat counts as a model, since the loader explains best what is wrong with
/// it.
FileKind kindOfFile(const QUrl& location);

} // namespace parlor::app
