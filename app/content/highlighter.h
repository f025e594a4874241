#pragma once

#include <QFuture>
#include <QJSValue>
#include <QList>
#include <QString>
#include <QVariantMap>
#include <memory>

class QJSEngine;

namespace parlor::app {

struct CodeToken {
    int start;
    int length;
    /// keyword, string, number, comment, name or type.
    QString kind;
};

/// The tokens of each line.
using CodeTokens = QList<QList<CodeToken>>;

/// The colour of each kind of token.
QVariantMap tokenColours(bool dark);

/// Runs highlight.js, which is loaded by the first call.
class Highlighter {
public:
    Highlighter();
    ~Highlighter();

    /// There are no tokens for a language that it does not know, for very long code, or if it is not installed.
    CodeTokens run(const QString& language, const QString& code);

private:
    void load();

    std::unique_ptr<QJSEngine> engine_;
    QJSValue highlight_;
};

/// Runs a Highlighter on a thread that starts with the first call. For the GUI thread.
QFuture<CodeTokens> highlight(const QString& language, const QString& code);

} // namespace parlor::app
