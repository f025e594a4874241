#include "app/printing/printed_text.h"

#include <QRegularExpression>

namespace parlor::app {
namespace {

void formatMatches(const QTextBlock& block, const QRegularExpression& pattern, const QTextCharFormat& format) {
    QList<QTextLayout::FormatRange> ranges = block.layout()->formats();
    for (const QRegularExpressionMatch& match : pattern.globalMatch(block.text()))
        ranges.append({int(match.capturedStart()), int(match.capturedLength()), format});
    block.layout()->setFormats(ranges);
}

/// Qt tells a PDF which character a glyph is by the font's table of characters. Inter's ligatures, and the signs that
/// it raises beside capitals, would be copied as others. So ASCII is not shaped, but for brackets that may be mirrored.
void keepCopyable(const QTextBlock& block) {
    static const QRegularExpression rightToLeft(R"([\x{590}-\x{8FF}\x{FB1D}-\x{FDFF}\x{FE70}-\x{FEFC}])");
    static const QRegularExpression ascii(R"([ -~]+(?!\p{M}))");
    static const QRegularExpression withoutBrackets(R"([ -'*-;=?-Z^-z|~]+(?!\p{M}))");
    QTextCharFormat unshaped;
    unshaped.setFontStyleStrategy(QFont::PreferNoShaping);
    formatMatches(block, block.text().contains(rightToLeft) ? withoutBrackets : ascii, unshaped);
}

/// A keycap starts with a digit, which Qt would take from the font of the text.
void keepKeycapsWhole(const QTextBlock& block) {
    static const QRegularExpression emoji(R"([#*0-9]\x{20E3})");
    QTextCharFormat coloured;
    coloured.setFontFamilies({"Noto Color Emoji"});
    formatMatches(block, emoji, coloured);
}

} // namespace

QFont Measure::font() const {
    QFont font = press->font();
    font.setPixelSize(style.size);
    return font;
}

PrintedText::PrintedText(Measure measure) : measure_(std::move(measure)) {
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    option.setUseDesignMetrics(true);
    option.setTabStopDistance(measure_.style.size * 2.1);
    document_->setLayoutEnabled(false);
    document_->setUndoRedoEnabled(false);
    document_->setDefaultTextOption(option);
    document_->setDefaultFont(measure_.font());
    document_->setDocumentMargin(0);
    document_->setTextWidth(measure_.width);
    Placeholders::of(document());
}

void PrintedText::layOut() const {
    for (QTextBlock block = document_->begin(); block.isValid(); block = block.next()) {
        keepCopyable(block);
        keepKeycapsWhole(block);
    }
    document_->setLayoutEnabled(true);
    // Qt would do only the start, and leave the rest to an event loop.
    document_->documentLayout()->documentSize();
}

QRectF PrintedText::areaOf(const QTextBlock& block) const {
    return document_->documentLayout()->blockBoundingRect(block);
}

Galley PrintedText::linesOf(const QTextBlock& block) const {
    const int count = block.layout()->lineCount();
    QList<QList<FormulaInLine>> formulas(count);
    for (const FormulaInLine& formula : formulasIn(block))
        formulas[formula.line] << formula;

    Galley galley;
    for (int i = 0; i < count; ++i) {
        const QTextLine line = block.layout()->lineAt(i);
        // Only a formula can be taller than a page.
        const double scale = std::min(measure_.tallest / line.height(), 1.0);
        const auto draw = [document = document_, press = measure_.press, ink = measure_.ink, line, scale,
                           inLine = formulas[i]](QPainter& painter) {
            painter.translate(line.rect().center().x() * (1 - scale), 0);
            painter.scale(scale, scale);
            painter.translate(0, -line.y());
            painter.setPen(ink);
            press->drawLine(painter, line);
            for (const FormulaInLine& formula : inLine)
                press->drawFormula(painter, formula);
        };
        // A paragraph leaves no single line on a page.
        const bool keeps = i + 1 < count && (i == 0 || i + 2 == count);
        galley.slugs.append({QRectF(0, line.y(), measure_.width, line.height() * scale), keeps, draw});
        galley.height = line.y() + line.height();
    }
    return galley;
}

} // namespace parlor::app
