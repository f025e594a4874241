#pragma once

#include "app/content/embeds/placeholders.h"

#include <QImage>
#include <QQuickItem>

namespace parlor::app {

/// Draws one formula, pixel for pixel. Of one that is wider than the item, it draws the part from `offset` on.
class FormulaItem : public QQuickItem {
    Q_OBJECT
    QML_ELEMENT

    Q_PROPERTY(QString source MEMBER source_ NOTIFY formulaChanged)
    Q_PROPERTY(double fullWidth READ fullWidth NOTIFY formulaChanged)
    Q_PROPERTY(double offset READ offset WRITE setOffset NOTIFY offsetChanged)

public:
    explicit FormulaItem(QQuickItem* parent = nullptr);

    void show(const PlacedFormula& formula, const QString& source, const QColor& ink);
    double fullWidth() const { return formula_.fullWidth; }
    double offset() const { return offset_; }
    void setOffset(double offset);

signals:
    void formulaChanged();
    void offsetChanged();

private:
    void draw();
    QSGNode* updatePaintNode(QSGNode* old, UpdatePaintNodeData* data) override;

    PlacedFormula formula_;
    QString source_;
    QColor ink_;
    double offset_ = 0;
    double pixelRatio_ = 0;
    /// Kept only until the scene graph has taken it.
    QImage image_;
    /// Where the image is drawn. It has a margin for ink that overhangs.
    QRectF area_;
};

} // namespace parlor::app
