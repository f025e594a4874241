#include "app/content/document_writer.h"

#include <QTextDocument>
#include <QTextTable>
#include <array>
#include <optional>

namespace parlor::app {
namespace {

constexpr int lineGap = 4;

QTextBlockFormat plainLine() {
    QTextBlockFormat format;
    format.setLineHeight(lineGap, QTextBlockFormat::LineDistanceHeight);
    return format;
}

void makeMonospaced(QTextCharFormat& format, int size) {
    format.setFontFamilies({"DejaVu Sans Mono", "monospace", "Noto Color Emoji"});
    format.setProperty(QTextFormat::FontPixelSize, qRound(size * 0.87));
}

int lengthOf(const Runs& runs) {
    int length = 0;
    for (const Run& run : runs)
        length += int(run.text.size());
    return length;
}

/// By the first letter of a line, outside code and formulas. Empty if it has none.
std::optional<bool> runsRightToLeft(const Block& block) {
    if (block.shape.kind == Shape::Code || block.shape.kind == Shape::Formula)
        return false;
    for (const Run& run : block.runs) {
        if (run.style & (Run::Code | Run::Maths))
            continue;
        for (const QChar character : run.text)
            if (character.isLetter())
                return character.direction() == QChar::DirR || character.direction() == QChar::DirAL;
    }
    return std::nullopt;
}

} // namespace

int TextStyle::indentOf(const QByteArray& nesting) const {
    // Deeper levels would leave no room for the text.
    const QByteArray shown = nesting.left(8);
    return qRound(size * (1.8 * double(shown.count(Shape::inList)) + 1.1 * double(shown.count(Shape::inQuote))));
}

DocumentWriter::DocumentWriter(QTextDocument* document, TextStyle style) : cursor_(document), style_(std::move(style)) {
    document->setUndoRedoEnabled(false);
    truncate(0);
}

QTextBlock DocumentWriter::textBlock(qsizetype index) const {
    return document()->findBlock(written_[index].start);
}

void DocumentWriter::write(const Blocks& blocks, qsizetype unchanged) {
    cursor_.beginEditBlock();
    const bool amendable = unchanged < std::min(blocks.size(), written_.size()) &&
                           blocks[unchanged].shape == written_[unchanged].block.shape &&
                           blocks[unchanged].cells.size() >= written_[unchanged].block.cells.size();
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
    if (count > 0 && written_.last().block.shape.kind != Shape::Table) {
        formatLine(count - 1);
    } else {
        cursor_.setBlockFormat(plainLine());
        cursor_.setBlockCharFormat({});
    }
    cursor_.block().layout()->clearFormats();
}

void DocumentWriter::append(const Block& block) {
    const Shape& shape = block.shape;
    // A document starts with an empty line, and has one after each table.
    const bool onEmptyLine = written_.isEmpty() || written_.last().block.shape.kind == Shape::Table;
    const qsizetype index = written_.size();
    written_.append({{shape}, 0, 0});
    cursor_.movePosition(QTextCursor::End);
    if (shape.kind == Shape::Table) {
        QTextTableFormat format;
        format.setBorder(0);
        format.setCellSpacing(0);
        format.setCellPadding(qRound(style_.size * 0.5));
        format.setWidth(QTextLength(QTextLength::PercentageLength, 100));
        format.setTopMargin(gapAbove(index));
        format.setBottomMargin(style_.size);
        format.setLeftMargin(style_.indentOf(shape.nesting));
        written_.last().table = cursor_.insertTable(1, int(shape.columns.size()), format);
        written_.last().start = written_.last().table->firstPosition();
        cursor_.movePosition(QTextCursor::End);
        cursor_.setBlockFormat(plainLine());
        cursor_.setBlockCharFormat({});
    } else {
        // The line after a table ignores its top margin, which code needs for its card.
        if (!onEmptyLine || (index > 0 && shape.kind == Shape::Code))
            cursor_.insertBlock();
        formatLine(index);
        written_.last().start = cursor_.position();
        if (!shape.marker.isEmpty()) {
            QTextCharFormat format;
            format.setForeground(style_.colour("muted"));
            cursor_.insertText(shape.marker + u'\t', format);
        }
    }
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
    cursor_.setBlockFormat(format);
    cursor_.setBlockCharFormat(formatOf(shape));
}

void DocumentWriter::amendLast(const Block& block) {
    Written& last = written_.last();
    cursor_.movePosition(QTextCursor::End);
    if (block.shape.kind == Shape::Table) {
        amendTable(last.block, block);
    } else {
        amendRuns(last.block.runs, block.runs, formatOf(block.shape));
        const qsizetype index = written_.size() - 1;
        const bool rightToLeft = runsRightToLeft(block).value_or(index > 0 && isRightToLeft(index - 1));
        if (std::exchange(last.rightToLeft, rightToLeft) != rightToLeft)
            formatLine(index);
    }
    last.block = block;
    last.end = document()->characterCount() - 1;
}

void DocumentWriter::amendTable(const Block& before, const Block& after) {
    QTextTable* table = written_.last().table;
    const int columns = table->columns();
    table->appendRows(int(after.cells.size() + columns - 1) / columns - table->rows());
    for (int i = 0; i < after.cells.size(); ++i) {
        if (i < before.cells.size() && before.cells[i] == after.cells[i])
            continue;
        cursor_ = table->cellAt(i / columns, i % columns).lastCursorPosition();
        QTextBlockFormat line;
        line.setAlignment(after.shape.columns[i % columns]);
        cursor_.setBlockFormat(line);
        QTextCharFormat base = formatOf(after.shape);
        if (i < columns)
            base.setFontWeight(QFont::DemiBold);
        amendRuns(before.cells.value(i), after.cells[i], base);
    }
}

/// The cursor is at the end of `before`.
void DocumentWriter::amendRuns(const Runs& before, const Runs& after, const QTextCharFormat& base) {
    qsizetype same = std::mismatch(before.begin(), before.end(), after.begin(), after.end()).first - before.begin();
    qsizetype kept = 0;
    if (same < std::min(before.size(), after.size()) && before[same].style == after[same].style &&
        before[same].link == after[same].link) {
        const QString& was = before[same].text;
        const QString& is = after[same].text;
        kept = std::mismatch(was.begin(), was.end(), is.begin(), is.end()).first - was.begin();
        if (kept > 0 && was[kept - 1].isHighSurrogate())
            --kept;
    }
    cursor_.setPosition(cursor_.position() - lengthOf(before.mid(same)) + int(kept), QTextCursor::KeepAnchor);
    cursor_.removeSelectedText();
    for (; same < after.size(); ++same)
        cursor_.insertText(after[same].text.mid(std::exchange(kept, 0)), formatOf(after[same], base));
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

QTextCharFormat DocumentWriter::formatOf(const Shape& shape) const {
    QTextCharFormat format;
    if (shape.kind == Shape::Code)
        makeMonospaced(format, style_.size);
    else if (shape.nesting.contains(Shape::inQuote))
        format.setForeground(style_.colour("muted"));

    const auto scale = [&](double factor) {
        format.setProperty(QTextFormat::FontPixelSize, qRound(style_.size * factor));
    };
    if (shape.kind == Shape::Heading) {
        constexpr std::array factors{1.5, 1.27, 1.12, 1.0, 1.0, 1.0};
        scale(factors[shape.headingLevel - 1]);
        format.setFontWeight(QFont::DemiBold);
    } else if (shape.kind == Shape::Table) {
        scale(0.93);
    } else if (shape.kind == Shape::Formula) {
        scale(1.13);
    }
    return format;
}

QTextCharFormat DocumentWriter::formatOf(const Run& run, QTextCharFormat base) const {
    if (run.style & Run::Bold)
        base.setFontWeight(QFont::DemiBold);
    if (run.style & Run::Italic)
        base.setFontItalic(true);
    if (run.style & Run::Struck)
        base.setFontStrikeOut(true);
    if (run.style & Run::Maths)
        base.setFontFamilies({"DejaVu Serif", "serif"});
    if (run.style & Run::Code)
        makeMonospaced(base, base.hasProperty(QTextFormat::FontPixelSize) ? base.intProperty(QTextFormat::FontPixelSize)
                                                                          : style_.size);
    if (run.style & (Run::Code | Run::Picture))
        base.setBackground(style_.colour("chip"));
    if (!run.link.isEmpty()) {
        base.setAnchor(true);
        base.setAnchorHref(run.link);
        base.setForeground(style_.colour("link"));
        base.setFontUnderline(!(run.style & Run::Picture));
    }
    return base;
}

} // namespace parlor::app
