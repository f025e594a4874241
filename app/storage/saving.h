#pragma once

#include <QByteArray>
#include <QString>

#include <filesystem>

namespace parlor::app {

inline std::filesystem::path pathOf(const QString& path) {
    return path.toStdU16String();
}

/// `replaceFile`, making the file's folder if need be. Throws an Error that names the file and the cause. QSaveFile is
/// no substitute: in Qt 6.4, it reports success and leaves an empty file when the disk is full.
void saveFile(const QString& path, const QByteArray& contents);

} // namespace parlor::app
