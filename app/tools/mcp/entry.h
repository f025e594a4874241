#pragma once

#include "app/tools/mcp/json.h"

#include <QMap>
#include <QStringList>
#include <QUrl>

namespace parlor::app::mcp {

/// One server of an mcp.json: a program to start, or else a URL.
struct Entry {
    /// Whatever is wrong with it ends in `problem`.
    static Entry from(const QString& name, const Json& json);

    /// For the user to read, and so without `environment`, `headers`, or the parts of a URL that hold keys.
    QString launch() const;

    QString name;
    QString command;
    QStringList arguments;
    QMap<QString, QString> environment;
    QString folder;
    QUrl url;
    QMap<QString, QString> headers;

    QString problem;
    QByteArray fingerprint; ///< Of all that decides which server it is.
};

bool isHeaderName(const QString& name);
/// Such as https://example.org:8443, with no user.
QString originOf(const QUrl& url);

} // namespace parlor::app::mcp
