#pragma once

#include "app/content/block.h"

#include <QColor>
#include <QTextCursor>
#include <QVariantMap>

namespace parlor::app {

struct TextStyle {
    int size = 15;
    /// By name: muted, link, chip, and each kind of token in code.
    QVariantMap colours = {};
    /// Whether every line keeps to the side that the first starts from, as in a bubble that fits its text.
    bool oneSided = false;

    QColor colour(const QString& name) const { return colours.value(name).value<QColor>(); }
    int indentOf(const QByteArray& nesting) const;
    /// The room that the card behind a piece of code takes around its text.
    int codeHeader() const { return size * 3; }
    int codePadding() const { return size - 1; }
};

/// Keeps a text document equal to a list of blocks, touching as little of it as it can.
class DocumentWriter {
public:
    /// Empties the document.
    DocumentWriter(QTextDocument* document, TextStyle style);

    /// The first `unchanged` blocks are those of the previous call.
    void write(const Blocks& blocks, qsizetype unchanged);

    const TextStyle& style() const { return style_; }
    QTextDocument* document() const { return cursor_.document(); }
    /// A table's is that of its first cell.
    QTextBlock textBlock(qsizetype index) const;
    bool isRightToLeft(qsizetype index) const { return written_[index].rightToLeft; }

private:
    struct Written {
        Block block;
        int start;
        int end;
        QTextTable* table = nullptr;
        bool rightToLeft = false;
    };

    void truncate(qsizetype count);
    void append(const Block& block);
    void formatLine(qsizetype index);
    void amendLast(const Block& block);
    void amendTable(const Block& before, const Block& after);
    void amendRuns(const Runs& before, const Runs& after, const QTextCharFormat& base);
    int gapAbove(qsizetype index) const;
    QTextCharFormat formatOf(const Shape& shape) const;
    QTextCharFormat formatOf(const Run& run, QTextCharFormat base) const;

    QTextCursor cursor_;
    TextStyle style_;
    QList<Written> written_;
};

} // namespace parlor::app
