#pragma once

#include "app/storage/paths.h"
#include "engine/base/error.h"
#include "engine/base/system/memory.h"

#include <QFile>
#include <QJsonDocument>
#include <QJsonObject>

#include <stop_token>

namespace parlor::app {

[[noreturn]] inline void refuse(const QString& message) {
    throw Error(message.toStdString());
}

/// Called after every await. An owner requests the stop before it destroys anything, so this also prevents a use after
/// free.
inline void throwIfStopped(const std::stop_token& stop) {
    if (stop.stop_requested())
        throw Cancelled();
}

inline QString describeSize(qint64 bytes) {
    return QString::fromStdString(describeBytes(bytes));
}

/// Empty if the file is missing or holds anything else.
inline QJsonObject jsonObjectIn(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? QJsonDocument::fromJson(file.readAll()).object() : QJsonObject();
}

} // namespace parlor::app
