#include "app/content/picture_view.h"

#include <QPainter>
#include <QQuickWindow>
#include <QtConcurrentRun>

namespace parlor::app {

void PictureView::setAttachment(const QVariant& attachment) {
    attachment_ = attachment;
    if (const PictureFile file = attachment.value<Attachment>().picture; std::exchange(file_, file) != file) {
        image_ = {};
        decodedFor_ = {};
        emit readyChanged();
        polish();
        update();
    }
    emit attachmentChanged();
}

void PictureView::geometryChange(const QRectF& now, const QRectF& before) {
    QQuickPaintedItem::geometryChange(now, before);
    polish();
}

void PictureView::updatePolish() {
    const QSize wanted = (size() * window()->effectiveDevicePixelRatio()).toSize();
    if (file_.isNull() || wanted.isEmpty() || wanted == decodedFor_ || std::exchange(isDecoding_, true))
        return;
    QtConcurrent::run([file = file_, wanted] {
        try {
            return file.decode(wanted);
        } catch (const BadPicture&) {
            return QImage(); // Sending it says what is wrong.
        }
    }).then(this, [this, file = file_, wanted](const QImage& image) {
        isDecoding_ = false;
        if (file == file_) {
            image_ = image;
            decodedFor_ = wanted;
            emit readyChanged();
            update();
        }
        polish();
    });
}

void PictureView::paint(QPainter* painter) {
    if (image_.isNull())
        return;
    QRectF place({}, QSizeF(image_.size()).scaled(size(), Qt::KeepAspectRatio));
    place.moveCenter(boundingRect().center());
    painter->setRenderHint(QPainter::SmoothPixmapTransform);
    painter->drawImage(place, image_);
}

} // namespace parlor::app
