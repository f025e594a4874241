#include "app/content/embeds/formula_item.h"

#include "app/content/maths/painter.h"
#include "app/content/maths/typeset.h"

#include <QPainter>
#include <QQuickWindow>
#include <QSGImageNode>

namespace parlor::app {

FormulaItem::FormulaItem(QQuickItem* parent) : QQuickItem(parent) {
    setFlag(ItemHasContents);
}

void FormulaItem::show(const PlacedFormula& formula, const QString& source, const QColor& ink) {
    const double ratio = window()->effectiveDevicePixelRatio();
    if (formula == formula_ && source == source_ && ink == ink_ && ratio == pixelRatio_)
        return;
    formula_ = formula;
    source_ = source;
    ink_ = ink;
    pixelRatio_ = ratio;
    setSize(formula.size);
    emit formulaChanged();
    draw();
}

void FormulaItem::setOffset(double offset) {
    if (std::exchange(offset_, offset) == offset)
        return;
    draw();
    emit offsetChanged();
}

void FormulaItem::draw() {
    if (!formula_.typeset)
        return;
    const double em = formula_.em * pixelRatio_;
    const bool scrolls = fullWidth() > width();
    const QPoint margin(scrolls ? 0 : qCeil(em / 2), qCeil(em / 2));
    image_ = QImage(qCeil(width() * pixelRatio_) + 2 * margin.x(), qCeil(height() * pixelRatio_) + 2 * margin.y(),
                    QImage::Format_ARGB32_Premultiplied);
    if (image_.isNull())
        return;
    image_.fill(Qt::transparent);
    QPainter painter(&image_);
    const QPointF origin(scrolls ? -offset_ : 0, formula_.ascent);
    maths::paint(painter, formula_.typeset->fitted(formula_.room, true), margin + (origin * pixelRatio_).toPoint(), em,
                 ink_);
    area_ = QRectF(-QPointF(margin) / pixelRatio_, QSizeF(image_.size()) / pixelRatio_);
    update();
}

QSGNode* FormulaItem::updatePaintNode(QSGNode* old, UpdatePaintNodeData* /*data*/) {
    if (image_.isNull()) {
        // The scene graph has been made anew.
        if (old == nullptr)
            QMetaObject::invokeMethod(this, &FormulaItem::draw, Qt::QueuedConnection);
        return old;
    }
    delete old;
    QSGImageNode* node = window()->createImageNode();
    node->setTexture(window()->createTextureFromImage(image_));
    node->setOwnsTexture(true);
    node->setSourceRect(image_.rect());
    node->setRect(area_);
    node->setFiltering(QSGTexture::Nearest);
    image_ = {};
    return node;
}

} // namespace parlor::app
