#include "app/content/code_lines.h"

#include <QAbstractTextDocumentLayout>
#include <QTextBlock>
#include <cmath>

namespace parlor::app {
namespace {

void forEachCodeLine(const Blocks& blocks, qsizetype first, const DocumentWriter& writer, const auto& visit) {
    QTextBlock block = writer.textBlock(first);
    for (qsizetype i = first; i < blocks.size() && (i == first || blocks[i].continuesCode()); ++i) {
        for (int line = 0; line < block.layout()->lineCount(); ++line)
            visit(block, block.layout()->lineAt(line));
        block = block.next();
    }
}

} // namespace

double widthOfCode(const Blocks& blocks, qsizetype first, const DocumentWriter& writer) {
    double widest = 0;
    forEachCodeLine(blocks, first, writer, [&](const QTextBlock&, const QTextLine& line) {
        widest = std::max(widest, line.naturalTextWidth());
    });
    return std::ceil(widest) + 2 * writer.style().codePadding();
}

void shiftCode(const Blocks& blocks, qsizetype first, const DocumentWriter& writer, double offset) {
    const double left = writer.textBlock(first).blockFormat().leftMargin() - std::round(offset);
    forEachCodeLine(blocks, first, writer, [&](const QTextBlock& block, QTextLine line) {
        // In any other mode, Qt keeps the cursor between the margins.
        if (QTextOption option = block.layout()->textOption(); option.wrapMode() != QTextOption::NoWrap) {
            option.setWrapMode(QTextOption::NoWrap);
            block.layout()->setTextOption(option);
        }
        if (line.x() == left)
            return;
        line.setPosition({left, line.y()});
        emit writer.document()->documentLayout()->updateBlock(block);
    });
}

} // namespace parlor::app
