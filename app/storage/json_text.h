#pragma once

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace parlor::app {

inline QString textOf(const QJsonObject& object) {
    return QString::fromUtf8(QJsonDocument(object).toJson(QJsonDocument::Compact));
}

/// Empty unless the text is a JSON object.
inline QJsonObject objectFrom(const QString& text) {
    return QJsonDocument::fromJson(text.toUtf8()).object();
}

inline QString textOf(const QStringList& list) {
    return QJsonDocument(QJsonArray::fromStringList(list)).toJson(QJsonDocument::Compact);
}

inline QStringList listFrom(const QString& text) {
    return QJsonDocument::fromJson(text.toUtf8()).toVariant().toStringList();
}

} // namespace parlor::app
