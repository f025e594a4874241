#pragma once

#include <QUrl>

namespace parlor::app {

/// What the user means by a file that is dropped on the window or named on the command line.
enum class FileKind { Document, Chat, Model };

/// Whatever is neither of the others is taken for a model, whose refusal says best what is wrong with it.
FileKind kindOfFile(const QUrl& location);

} // namespace parlor::app
