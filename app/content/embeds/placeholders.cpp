#include "app/content/embeds/placeholders.h"

#include "app/content/maths/typeset.h"

#include <QFontMetricsF>
#include <QTextBlock>
#include <cmath>

namespace parlor::app {
namespace {

enum ObjectType : std::uint16_t { FormulaObject = QTextFormat::UserObject, TableObject };
enum Property : std::uint32_t {
    TypesetProperty = QTextFormat::UserProperty,
    SourceProperty,
    EmProperty,
    ExtentProperty,
    TextAscentProperty,
    BlockProperty,
    PaddingProperty,
    TailProperty
};

constexpr double unlimited = 1e6;
constexpr QChar hairSpace(0x200A);

/// The width that a line of `block` has. A cell's column is made as wide as its formulas.
double roomIn(const QTextBlock& block) {
    const double width = block.document()->textWidth();
    const QTextBlockFormat line = block.blockFormat();
    return width <= 0 ? unlimited : std::max(width - line.leftMargin() - line.rightMargin() - 2, 20.0);
}

QTextCharFormat padding() {
    QTextCharFormat format;
    format.setProperty(QTextFormat::FontPixelSize, 6);
    format.setProperty(PaddingProperty, true);
    return format;
}

} // namespace

Placeholders& Placeholders::of(const QTextDocument* document) {
    QAbstractTextDocumentLayout* layout = document->documentLayout();
    auto* placeholders = layout->findChild<Placeholders*>(QString(), Qt::FindDirectChildrenOnly);
    if (placeholders == nullptr) {
        placeholders = new Placeholders;
        placeholders->setParent(layout);
        layout->registerHandler(FormulaObject, placeholders);
        layout->registerHandler(TableObject, placeholders);
    }
    return *placeholders;
}

QTextCharFormat Placeholders::ofFormula(const Run& run, int pixels, QTextCharFormat base) {
    const double em = pixels * magnification;
    base.setObjectType(FormulaObject);
    base.setProperty(TypesetProperty, QVariant::fromValue(run.typeset));
    base.setProperty(SourceProperty, run.text);
    base.setProperty(EmProperty, em);

    // At least a line of the text, so that cells share a baseline. Scripts may reach into the gap between lines.
    base.setProperty(QTextFormat::FontPixelSize, pixels);
    const QFontMetricsF text(base.font());
    const maths::Box box = run.typeset->fitted(unlimited, false);
    const double margin = (run.typeset->displayed ? 0.1 : -0.1) * em;
    const double descent = std::max(box.descent * em + margin, text.descent());
    const double ascent = std::max({box.ascent * em + margin, text.ascent(), descent});
    base.setProperty(TextAscentProperty, text.ascent());
    base.setProperty(ExtentProperty, QRectF(0, -ascent, std::max(std::ceil(box.width * em), 1.0), ascent + descent));

    // Qt lets an object hang below the baseline only by centring it a quarter of its font's x-height above it.
    base.setVerticalAlignment(QTextCharFormat::AlignMiddle);
    base.setProperty(QTextFormat::FontPixelSize, 100);
    const double perPixel = QFontMetricsF(base.font()).xHeight() / 100;
    base.setProperty(QTextFormat::FontPixelSize, std::clamp(qRound(2 * (ascent - descent) / perPixel), 1, 30'000));
    return base;
}

QTextCharFormat Placeholders::ofTable(int block) {
    QTextCharFormat format;
    format.setObjectType(TableObject);
    format.setProperty(BlockProperty, block);
    return format;
}

void Placeholders::padAlignedLine(QTextCursor& cursor) {
    cursor.insertText(hairSpace, padding());
}

void Placeholders::insertWithTail(QTextCursor& cursor, QTextCharFormat formula, double tail) {
    formula.setProperty(TailProperty, std::ceil(tail) + 1);
    cursor.insertText(QChar(QChar::ObjectReplacementCharacter), formula);
    QTextCharFormat space = padding();
    space.setFontLetterSpacingType(QFont::AbsoluteSpacing);
    space.setFontLetterSpacing(-formula.doubleProperty(TailProperty));
    cursor.insertText(hairSpace, space);
}

bool Placeholders::hasTail(const QTextFormat& formula) {
    return formula.hasProperty(TailProperty);
}

void Placeholders::removePadding(QTextDocument& document) {
    for (QTextCursor found = document.find(hairSpace); !found.isNull(); found = document.find(hairSpace, found)) {
        if (found.charFormat().hasProperty(PaddingProperty))
            found.removeSelectedText();
    }
}

bool Placeholders::isFormula(const QTextFormat& format) {
    return format.objectType() == FormulaObject;
}

QString Placeholders::sourceOf(const QTextFormat& formula) {
    return formula.stringProperty(SourceProperty);
}

double Placeholders::fullWidthOf(const QTextFormat& formula) {
    return formula.property(ExtentProperty).toRectF().width();
}

double Placeholders::baselineOf(const QTextLine& line, const QTextFormat& formula) {
    // Font sizes come in steps, so a formula that is alone on its line may have a little less than it asked for.
    return line.y() + std::max(line.ascent(), formula.doubleProperty(TextAscentProperty));
}

PlacedFormula Placeholders::place(const QTextBlock& block, const QTextFormat& formula) {
    const QRectF extent = formula.property(ExtentProperty).toRectF();
    PlacedFormula placed{.typeset = formula.property(TypesetProperty).value<maths::TypesetPointer>(),
                         .em = formula.doubleProperty(EmProperty),
                         .room = unlimited,
                         .ascent = std::round(-extent.top()),
                         .fullWidth = extent.width(),
                         .size = extent.size()};
    placed.top = -placed.ascent;
    const double room = std::max(std::floor(roomIn(block)) - formula.doubleProperty(TailProperty), 20.0);
    if (extent.width() <= room)
        return placed;

    placed.room = room / placed.em;
    const maths::Box box = placed.typeset->fitted(placed.room, false);
    placed.ascent = std::ceil((box.ascent + 0.1) * placed.em);
    placed.fullWidth = std::ceil(box.width * placed.em - 0.01);
    placed.size = {std::min(placed.fullWidth, room), placed.ascent + std::ceil((box.descent + 0.1) * placed.em) +
                                                         (placed.fullWidth > room ? scrollBarHeight : 0)};
    placed.top = extent.center().y() - placed.size.height() / 2;
    return placed;
}

const QTextDocument* Placeholders::tableOf(const QTextFormat& format) const {
    return format.objectType() == TableObject ? tables_.value(format.intProperty(BlockProperty)).document : nullptr;
}

void Placeholders::expectTable(int block, double height) {
    if (!tables_[block].document)
        tables_[block].height = std::ceil(height);
}

void Placeholders::setTable(int block, const QTextDocument* table) {
    tables_.removeIf([&](const auto& each) { return each.key() != block && each.value().document == table; });
    tables_[block].document = table;
}

bool Placeholders::resizeTable(int block, const QTextDocument* table, double height) {
    return tables_[block].document == table && std::exchange(tables_[block].height, height) != height;
}

QSizeF Placeholders::intrinsicSize(QTextDocument* document, int position, const QTextFormat& format) {
    if (isFormula(format))
        return place(document->findBlock(position), format).size + QSizeF(format.doubleProperty(TailProperty), 0);
    // Qt Quick makes an image of this size.
    return {1, std::max(tables_.value(format.intProperty(BlockProperty)).height, 1.0)};
}

} // namespace parlor::app
