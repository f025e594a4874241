#pragma once

#include "app/content/block.h"
#include "app/content/highlighter.h"

#include <QColor>
#include <QTextCursor>
#include <QTextLayout>
#include <QVariantMap>

namespace parlor::app {

struct TextStyle {
    /// Deeper lists and quotes would leave no room for the text.
    static constexpr int deepestIndent = 8;

    int size = 15;
    /// By name: muted, link, chip, and each kind of token in code.
    QVariantMap colours = {};
    /// Whether every line keeps to the side that the first starts from, as in a bubble that fits its text.
    bool oneSided = false;
    /// For paper, where a long line cannot scroll.
    bool wrapsCode = false;

    QColor colour(const QString& name) const { return colours.value(name).value<QColor>(); }
    int indentOf(const QByteArray& nesting) const;
    /// The room that the card behind a piece of code takes around its text.
    int codeHeader() const { return size * 3; }
    int codePadding() const { return size - 1; }
    int cellPadding() const { return qRound(size * 0.5); }

    QTextCharFormat formatOf(const Shape& shape) const;
    /// Cells are counted row by row.
    QTextCharFormat formatOfCell(const Shape& table, qsizetype cell) const;
    QTextCharFormat formatOf(const Run& run, QTextCharFormat base) const;
    QList<QTextLayout::FormatRange> formatsOf(const QList<CodeToken>& tokens) const;
};

/// Turns the runs `before`, at whose end the cursor is, into `after`. What they start with alike is not touched.
void amendRuns(QTextCursor& cursor, const Runs& before, const Runs& after, const TextStyle& style,
               const QTextCharFormat& base);

} // namespace parlor::app
