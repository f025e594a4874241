#pragma once

#include <QImageReader>
#include <QPainter>
#include <QQuickImageProvider>

namespace parlor::app {

/// Draws image://icon/NAME/RRGGBB at the screen's resolution. Tinting needs no shader, so it works on the software
/// renderer.
class IconProvider : public QQuickImageProvider {
public:
    IconProvider() : QQuickImageProvider(Image) {}

    QImage requestImage(const QString& id, QSize* size, const QSize& requestedSize) override {
        QImageReader reader(":/icons/" + id.section(u'/', 0, 0) + ".svg");
        reader.setScaledSize(requestedSize);
        QImage image = reader.read();
        *size = image.size();
        if (!image.isNull()) {
            QPainter painter(&image);
            painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
            painter.fillRect(image.rect(), QColor(u'#' + id.section(u'/', 1)));
        }
        return image;
    }
};

} // namespace parlor::app
