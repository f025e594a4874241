#pragma once

#include "engine/base/paths.h"

#include <QDir>
#include <QString>

/// The only ways between a path and a QString. Neither throws. A QString cannot hold a name that is not UTF-8, so such
/// a name can be shown but not opened from one. As in all of Qt, its separators are slashes.
namespace parlor::app {

inline std::filesystem::path pathOf(const QString& path) {
    return pathFromUtf8(path.toStdString());
}

inline QString toQString(const std::filesystem::path& path) {
    return QDir::fromNativeSeparators(QString::fromStdString(toUtf8(path)));
}

} // namespace parlor::app
