#include "app/printing/pdf_prose.h"

#include "app/content/backdrops.h"
#include "app/printing/pdf_table.h"

namespace parlor::app {
namespace {

/// For each line, Qt would look through all the rest of a megabyte for a place to break. Code this long has no colours
/// that could be displaced.
void allowBreaks(QString& text) {
    constexpr qsizetype longest = 60'000;
    constexpr qsizetype stretch = 10'000;
    constexpr QChar zeroWidthSpace(0x200B);
    for (qsizetype at = stretch; text.size() > longest && at < text.size(); at += stretch) {
        if (!QStringView(text).sliced(at - stretch, stretch).contains(u' '))
            text.insert(text[at].isLowSurrogate() ? at + 1 : at, zeroWidthSpace);
    }
}

void suitToPaper(Runs& runs) {
    for (Run& run : runs) {
        // Qt writes an address into the PDF between round brackets, without escaping its own.
        run.link.replace(u'(', "%28").replace(u')', "%29");
        // A keycap is joined to its digit only without the selector between them.
        run.text.replace("\uFE0F\u20E3", "\u20E3");
        allowBreaks(run.text);
    }
}

/// A hook beside each line of code that only goes on from the one above.
void markWrappedLines(Galley& lines, double left, const QColor& ink) {
    for (qsizetype i = 1, count = lines.slugs.size(); i < count; ++i) {
        const QRectF line = lines.slugs[i].area;
        const auto draw = [ink](QPainter& painter) {
            painter.setPen(QPen(ink, 0.8));
            painter.drawPolyline(QPolygonF({{-9, 4}, {-9, 9}, {-4, 9}}));
        };
        lines.slugs.append({QRectF(left, line.top(), 0, line.height()), false, draw});
    }
}

void addCodeCard(Galley& galley, const Backdrops::Row& card, const Measure& measure) {
    const TextStyle& style = measure.style;
    const double header = style.size * 2.25;
    galley.tie(card.area.top());
    galley.shades.append({card.area, style.colour("panel"), 8});
    galley.shades.append(
        {QRectF(card.area.left(), card.area.top() + header, card.area.width(), 1), style.colour("line")});

    Measure caption = measure;
    caption.width = card.area.width() - 2 * style.codePadding();
    caption.style.size = qRound(style.size * 0.8);
    caption.ink = style.colour("muted");
    const QString name = card.language.isEmpty() ? Manuscript::tr("text") : card.language;
    const QString shown = QFontMetricsF(caption.font()).elidedText(name, Qt::ElideRight, caption.width * 0.9);
    const Galley label = setProse({{Block{{}, {{shown}}}}, {}}, caption);
    galley.place(label.keptWithNext(), card.area.topLeft() + QPointF(style.codePadding(), (header - label.height) / 2));
}

} // namespace

Galley setProse(Prose prose, const Measure& measure) {
    Blocks& blocks = prose.blocks;
    if (blocks.isEmpty())
        return {};
    const TextStyle& style = measure.style;
    for (Block& block : blocks) {
        suitToPaper(block.runs);
        std::ranges::for_each(block.cells, suitToPaper);
    }

    const PrintedText text(measure);
    DocumentWriter writer(text.document(), style);
    writer.write(blocks, 0);
    QHash<int, Galley> tables;
    for (int i = 0; i < blocks.size(); ++i) {
        writer.textBlock(i).layout()->setFormats(style.formatsOf(prose.tokens.value(i)));
        if (blocks[i].shape.kind == Shape::Table) {
            tables[i] = setTable(blocks[i], measure.narrowed(style.indentOf(blocks[i].shape.nesting)));
            Placeholders::of(text.document()).expectTable(i, tables[i].height);
        }
    }
    text.layOut();

    Galley galley;
    for (const Backdrops::Row& row : Backdrops::measure(blocks, writer)) {
        if (row.kind == Backdrops::CodeCard)
            addCodeCard(galley, row, measure);
        else if (row.kind == Backdrops::Table)
            galley.place(tables[row.firstBlock], row.area.topLeft());
        else
            galley.shades.append({row.area, style.colour("outline")});
    }
    for (int i = 0; i < blocks.size(); ++i) {
        const Shape::Kind kind = blocks[i].shape.kind;
        if (kind == Shape::Table)
            continue;
        const QTextBlock block = writer.textBlock(i);
        Galley lines = text.linesOf(block);
        if (kind == Shape::Code || kind == Shape::TypedCode)
            markWrappedLines(lines, block.blockFormat().leftMargin(), style.colour("muted"));
        galley.place(kind == Shape::Heading ? lines.keptWithNext() : lines, text.areaOf(block).topLeft());
    }

    // A card of code that starts or ends the text reaches out of the document.
    Galley whole;
    whole.append(galley, blocks.first().shape.kind == Shape::Code ? style.codeHeader() : 0);
    whole.height += blocks.last().shape.kind == Shape::Code ? style.codePadding() : 0;
    return whole;
}

} // namespace parlor::app
