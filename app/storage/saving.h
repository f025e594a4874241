#pragma once

#include "app/storage/paths.h"

#include <QByteArray>

namespace parlor::app {

/// `replaceFile`, making the file's folder if need be. Throws an Error that names the file and the cause. QSaveFile is
/// no substitute: in Qt 6.4, it reports success and leaves an empty file when the disk is full.
void saveFile(const QString& path, const QByteArray& contents);

} // namespace parlor::app
