#pragma once

#include "app/content/repairs/shield.h"

#include <QRegularExpression>

namespace parlor::app::repairs {

struct Edit {
    qsizetype at;
    qsizetype length;
    QByteArray replacement;
};

/// They must not overlap.
using Edits = QList<Edit>;

/// A pattern that may have spaces and comments.
inline QRegularExpression spaced(const char* pattern) {
    return QRegularExpression(pattern, QRegularExpression::ExtendedPatternSyntaxOption);
}

// Each pass is given one character for each byte of the UTF-8. After the first, those of code are \x01.

/// Code inside code, and fences that share a line with text or that leave their list item.
Edits mendFences(const QString& text, bool& undecided);
/// Replaces each formula by its index, since Markdown would read the marks in it. `source` has the code too.
Edits takeFormulas(const QString& text, const QByteArray& source, QList<Formula>& formulas);
/// Escapes the marks that are part of a path, a name or a sum.
Edits keepLiterals(const QString& text);
Edits mendEmphasis(const QString& text);
Edits mendTables(const QString& text);

} // namespace parlor::app::repairs
