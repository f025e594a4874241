#pragma once

#include <QFuture>
#include <QList>
#include <QString>

namespace parlor::app {

struct CodeToken {
    int start;
    int length;
    /// keyword, string, number, comment, name or type.
    QString kind;
};

/// The tokens of each line.
using CodeTokens = QList<QList<CodeToken>>;

/// Runs highlight.js on a thread that starts with the first call. There are no tokens for a language that it does not
/// know, for very long code, or if it is not installed.
QFuture<CodeTokens> highlight(const QString& language, const QString& code);

} // namespace parlor::app
