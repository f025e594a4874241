#pragma once

#include "app/content/run_writer.h"

namespace parlor::app {

/// Keeps a text document equal to a list of blocks, touching as little of it as it can. A table gets only its
/// placeholder.
class DocumentWriter {
public:
    /// Empties the document.
    DocumentWriter(QTextDocument* document, TextStyle style);

    /// The first `unchanged` blocks are those of the previous call.
    void write(const Blocks& blocks, qsizetype unchanged);

    const TextStyle& style() const { return style_; }
    QTextDocument* document() const { return cursor_.document(); }
    QTextBlock textBlock(qsizetype index) const;
    bool isRightToLeft(qsizetype index) const { return written_[index].rightToLeft; }

private:
    struct Written {
        Block block;
        int start;
        int end;
        bool rightToLeft = false;
    };

    void truncate(qsizetype count);
    void append(const Block& block);
    void formatLine(qsizetype index);
    void amendLast(const Block& block);
    int gapAbove(qsizetype index) const;

    QTextCursor cursor_;
    TextStyle style_;
    QList<Written> written_;
};

} // namespace parlor::app
