#include "app/content/document_writer.h"

#include "app/content/embeds/placeholders.h"

#include <QTextBlock>
#include <QTextDocument>

namespace parlor::app {
namespace {

constexpr int lineGap = 4;

QTextBlockFormat plainLine() {
    QTextBlockFormat format;
    format.setLineHeight(lineGap, QTextBlockFormat::LineDistanceHeight);
    return format;
}

} // namespace

DocumentWriter::DocumentWriter(QTextDocument* document, TextStyle style) : cursor_(document), style_(std::move(style)) {
    document->setUndoRedoEnabled(false);
    Placeholders::of(document);
    truncate(0);
}

QTextBlock DocumentWriter::textBlock(qsizetype index) const {
    return document()->findBlock(written_[index].start);
}

void DocumentWriter::write(const Blocks& blocks, qsizetype unchanged) {
    cursor_.beginEditBlock();
    const bool amendable = unchanged < std::min(blocks.size(), written_.size()) &&
                           blocks[unchanged].shape == written_[unchanged].block.shape;
    const qsizetype kept = unchanged + (amendable ? 1 : 0);
    if (kept < written_.size())
        truncate(kept);
    if (amendable)
        amendLast(blocks[unchanged]);
    for (qsizetype i = kept; i < blocks.size(); ++i)
        append(blocks[i]);
    cursor_.endEditBlock();
}

void DocumentWriter::truncate(qsizetype count) {
    written_.resize(count);
    cursor_.setPosition(count == 0 ? 0 : written_.last().end);
    cursor_.movePosition(QTextCursor::End, QTextCursor::KeepAnchor);
    cursor_.removeSelectedText();
    // An empty line takes the format of the one that was joined to it.
    if (count > 0) {
        formatLine(count - 1);
    } else {
        cursor_.setBlockFormat(plainLine());
        cursor_.setBlockCharFormat({});
    }
    cursor_.block().layout()->clearFormats();
}

void DocumentWriter::append(const Block& block) {
    const Shape& shape = block.shape;
    const qsizetype index = written_.size();
    written_.append({{shape}, 0, 0});
    cursor_.movePosition(QTextCursor::End);
    // A document starts with an empty line.
    if (index > 0)
        cursor_.insertBlock();
    formatLine(index);
    written_.last().start = cursor_.position();
    if (!shape.marker.isEmpty()) {
        QTextCharFormat format;
        format.setForeground(style_.colour("muted"));
        cursor_.insertText(shape.marker + u'\t', format);
    }
    if (shape.kind == Shape::Formula)
        Placeholders::padAlignedLine(cursor_);
    if (shape.kind == Shape::Table)
        cursor_.insertText(QChar(QChar::ObjectReplacementCharacter), Placeholders::ofTable(int(index)));
    amendLast(block);
}

void DocumentWriter::formatLine(qsizetype index) {
    const Shape& shape = written_[index].block.shape;
    QTextBlockFormat format = plainLine();
    format.setTopMargin(gapAbove(index));
    format.setLeftMargin(style_.indentOf(shape.nesting));
    if (!shape.marker.isEmpty()) {
        const int hang = style_.indentOf({1, Shape::inList});
        format.setTextIndent(-hang);
        // Qt takes the two kinds of tab for each other in a right-to-left line.
        format.setTabPositions(
            {QTextOption::Tab(hang, isRightToLeft(index) ? QTextOption::RightTab : QTextOption::LeftTab)});
    }
    if (shape.kind == Shape::Code) {
        format.setLeftMargin(format.leftMargin() + style_.codePadding());
        format.setRightMargin(style_.codePadding());
        format.setNonBreakableLines(!style_.wrapsCode);
    }
    format.setLayoutDirection(isRightToLeft(index) ? Qt::RightToLeft : Qt::LeftToRight);
    if (isRightToLeft(index)) {
        format.setRightMargin(format.leftMargin());
        format.setLeftMargin(0);
    }
    format.setAlignment(Qt::AlignAbsolute |
                        (isRightToLeft(style_.oneSided ? 0 : index) ? Qt::AlignRight : Qt::AlignLeft));
    if (shape.kind == Shape::Formula)
        format.setAlignment(Qt::AlignHCenter);
    else if (shape.kind == Shape::TypedCode)
        format.setAlignment(Qt::AlignAbsolute | Qt::AlignLeft);
    cursor_.setBlockFormat(format);
    cursor_.setBlockCharFormat(style_.formatOf(shape));
}

void DocumentWriter::amendLast(const Block& block) {
    Written& last = written_.last();
    cursor_.movePosition(QTextCursor::End);
    amendRuns(cursor_, last.block.runs, block.runs, style_, style_.formatOf(block.shape));
    const qsizetype index = written_.size() - 1;
    const bool rightToLeft = block.runsRightToLeft().value_or(index > 0 && isRightToLeft(index - 1));
    if (std::exchange(last.rightToLeft, rightToLeft) != rightToLeft)
        formatLine(index);
    if (block.shape.kind == Shape::Table) {
        const double rows = double(block.cells.size()) / double(std::max<qsizetype>(block.shape.columns.size(), 1));
        Placeholders::of(document()).expectTable(int(index), rows * style_.size * 2.2);
    }
    last.block = block;
    last.end = document()->characterCount() - 1;
}

int DocumentWriter::gapAbove(qsizetype index) const {
    const Shape& shape = written_[index].block.shape;
    if (index == 0 || !shape.opens)
        return 0;
    const Shape& above = written_[index - 1].block.shape;
    double ems = 0.75;
    if (above.kind == Shape::Rule || shape.kind == Shape::Rule)
        ems = 0.4;
    else if (shape.kind == Shape::Heading)
        ems = 1.25;
    else if (above.kind == Shape::Heading)
        ems = 0.45;
    else if (above.kind == Shape::Code)
        ems = 0.95;
    else if (!shape.marker.isEmpty() && above.nesting.contains(Shape::inList))
        ems = 0.3;
    return qRound(style_.size * ems) + (shape.kind == Shape::Code ? style_.codeHeader() : 0) +
           (above.kind == Shape::Code ? style_.codePadding() : 0);
}

} // namespace parlor::app
