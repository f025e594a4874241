#pragma once

#include "app/documents/attachment.h"

#include <QQuickPaintedItem>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// Shows an attached picture whole. It is decoded on another thread, and only as large as it is shown.
class PictureView : public QQuickPaintedItem {
    Q_OBJECT
    QML_ELEMENT

    /// An Attachment.
    Q_PROPERTY(QVariant attachment READ attachment WRITE setAttachment NOTIFY attachmentChanged)
    Q_PROPERTY(bool ready READ isReady NOTIFY readyChanged)

public:
    using QQuickPaintedItem::QQuickPaintedItem;

    QVariant attachment() const { return attachment_; }
    void setAttachment(const QVariant& attachment);
    bool isReady() const { return !image_.isNull(); }

    void paint(QPainter* painter) override;

signals:
    void attachmentChanged();
    void readyChanged();

private:
    void geometryChange(const QRectF& now, const QRectF& before) override;
    void updatePolish() override;

    QVariant attachment_;
    PictureFile file_;
    QImage image_;
    QSize decodedFor_;
    bool isDecoding_ = false;
};

} // namespace parlor::app
