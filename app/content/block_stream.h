#pragma once

#include "app/content/block.h"

namespace parlor::app {

/// The blocks of a text that grows. Only the part that later text can still change is parsed again.
class BlockStream {
public:
    /// Unless `markdown`, each line is a block, as typed. Such a text is not expected to grow, and is read whole each
    /// time.
    explicit BlockStream(bool markdown = false) : markdown_(markdown) {}

    /// Returns how many of the first blocks are as they were.
    qsizetype append(QString text);
    const Blocks& blocks() const { return blocks_; }
    /// How much of the text the next addition parses again.
    qsizetype openLength() const { return text_.size() - settledLength_; }

private:
    void settleMarkdown(const QString& open, const Blocks& parsed);

    bool markdown_;
    QString text_;
    Blocks blocks_;
    qsizetype settledLength_ = 0;
    qsizetype settledBlocks_ = 0;
    qsizetype triedLength_ = 0;
    bool definesLinks_ = false;
};

} // namespace parlor::app
