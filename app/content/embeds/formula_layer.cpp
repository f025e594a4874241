#include "app/content/embeds/formula_layer.h"

#include "app/content/embeds/formulas_in_line.h"

#include <QQmlContext>
#include <QQuickWindow>
#include <QTextBlock>

namespace parlor::app {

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
        for (const FormulaInLine& formula : formulasIn(block)) {
            FormulaItem* item = before.contains(formula.position) ? before.take(formula.position) : create();
            items_[formula.position] = item;
            item->setPosition(QPointF(((area.topLeft() + formula.corner) * pixelRatio_).toPoint()) / pixelRatio_);
            item->show(formula.placed, formula.source, formula.ink.isValid() ? formula.ink : colour_);
        }
    }
    for (FormulaItem* item : std::as_const(before)) {
        item->setParentItem(nullptr);
        item->deleteLater();
    }
}

FormulaItem* FormulaLayer::create() {
    auto* item = qobject_cast<FormulaItem*>(delegate_->beginCreate(delegate_->creationContext()));
    item->setParent(this);
    item->setParentItem(this);
    delegate_->completeCreate();
    return item;
}

} // namespace parlor::app
