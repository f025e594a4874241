#pragma once

#include <QByteArray>
#include <QList>

namespace parlor::app {

/// A page that a browser saved as one file, by RFC 2557.
struct MhtmlPage {
    QByteArray html;
    QByteArray charset; ///< Empty if the file does not say.
    QList<QByteArray> styleSheets;
};

/// Whether a file's first bytes are those of such a page.
bool startsLikeMhtml(const QByteArray& start);

/// Throws a Refusal if it holds no page.
MhtmlPage unpackMhtml(const QByteArray& bytes);

} // namespace parlor::app
