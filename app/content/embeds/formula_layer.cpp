#include "app/content/embeds/formula_layer.h"

#include <QQmlContext>
#include <QQuickWindow>
#include <QTextBlock>

namespace parlor::app {
namespace {

void forEachFormula(const QTextBlock& block, const auto& visit) {
    for (auto each = block.begin(); !each.atEnd(); ++each) {
        const QTextFragment fragment = each.fragment();
        const QTextCharFormat format = fragment.charFormat();
        for (int i = 0; Placeholders::isFormula(format) && i < fragment.length(); ++i)
            visit(fragment.position() + i, format);
    }
}

} // namespace

FormulaLayer::FormulaLayer(QQuickItem* parent) : QQuickItem(parent) {
    connect(this, &QQuickItem::windowChanged, this, &FormulaLayer::follow);
    connect(this, &FormulaLayer::changed, this, [this] { stale_ = true; });
    follow(window());
}

void FormulaLayer::setTarget(QQuickTextDocument* target) {
    target_ = target;
    const QTextDocument* document = target->textDocument();
    const auto note = [this, document](int position, int /*removed*/, int added) {
        stale_ = true;
        for (QTextBlock block = document->findBlock(position);
             !hasFormulas_ && block.isValid() && block.position() <= position + added; block = block.next())
            hasFormulas_ = block.text().contains(QChar::ObjectReplacementCharacter);
    };
    connect(document, &QTextDocument::contentsChange, this, note);
    connect(document->documentLayout(), &QAbstractTextDocumentLayout::update, this, [this] { stale_ = true; });
    note(0, 0, document->characterCount());
    emit changed();
}

/// No signal tells an item that it has been scrolled into sight, so it looks before each frame.
void FormulaLayer::follow(QQuickWindow* window) {
    disconnect(frames_);
    if (window != nullptr)
        frames_ = connect(window, &QQuickWindow::afterAnimating, this, &FormulaLayer::arrange);
}

void FormulaLayer::arrange() {
    if (!hasFormulas_ || delegate_ == nullptr || !isVisible())
        return;
    const QRectF seen = mapRectFromScene({{}, window()->size()});
    const double ratio = window()->effectiveDevicePixelRatio();
    if (!stale_ && seen == arrangedFor_ && ratio == pixelRatio_)
        return;
    stale_ = false;
    arrangedFor_ = seen;
    pixelRatio_ = ratio;

    const QTextDocument* document = target_->textDocument();
    QHash<int, FormulaItem*> before = std::exchange(items_, {});
    for (QTextBlock block = document->begin(); block.isValid(); block = block.next()) {
        const QRectF area = document->documentLayout()->blockBoundingRect(block);
        if (area.bottom() < seen.top() || area.top() > seen.bottom())
            continue;
        forEachFormula(block, [&](int position, const QTextCharFormat& format) {
            FormulaItem* item = before.contains(position) ? before.take(position) : create();
            items_[position] = item;
            place(block, position - block.position(), format, *item);
        });
    }
    for (FormulaItem* item : std::as_const(before)) {
        item->setParentItem(nullptr);
        item->deleteLater();
    }
}

void FormulaLayer::place(const QTextBlock& block, int position, const QTextCharFormat& format,
                         FormulaItem& item) const {
    const QTextLine line = block.layout()->lineForTextPosition(position);
    if (!line.isValid())
        return;
    const PlacedFormula formula = Placeholders::place(block, format);
    const QPointF origin = block.document()->documentLayout()->blockBoundingRect(block).topLeft();
    const double start = line.cursorToX(position);
    const double left = line.cursorToX(position + 1) < start ? start - formula.size.width() : start;
    const QPointF corner = origin + QPointF(left, Placeholders::baselineOf(line, format) + formula.top);
    item.setPosition(QPointF((corner * pixelRatio_).toPoint()) / pixelRatio_);
    item.show(formula, Placeholders::sourceOf(format),
              format.hasProperty(QTextFormat::ForegroundBrush) ? format.foreground().color() : colour_);
}

FormulaItem* FormulaLayer::create() {
    auto* item = qobject_cast<FormulaItem*>(delegate_->beginCreate(delegate_->creationContext()));
    item->setParent(this);
    item->setParentItem(this);
    delegate_->completeCreate();
    return item;
}

} // namespace parlor::app
