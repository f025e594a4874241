#include "app/documents/pdf/scans.h"

#include "app/documents/refusal.h"

#include <QBuffer>
#include <QPdfDocument>

namespace parlor::app {

QList<PictureFile> drawPdfPages(const QByteArray& bytes, const QList<int>& pages, const std::stop_token& stop) {
    constexpr QSizeF bounds(1680, 1680); // About 150 dots an inch on A4, where small print is still clear.
    QBuffer file;
    file.setData(bytes);
    file.open(QIODevice::ReadOnly);
    QPdfDocument document;
    document.load(&file);
    QPdfDocumentRenderOptions options;
    options.setRenderFlags(QPdfDocumentRenderOptions::RenderFlag::Annotations);
    QList<PictureFile> pictures;
    for (const int page : pages) {
        if (stop.stop_requested())
            throw Cancelled();
        const QSizeF size = document.pagePointSize(page - 1).scaled(bounds, Qt::KeepAspectRatio);
        const QImage image = document.render(page - 1, size.toSize(), options);
        if (image.isNull())
            refuseAsDamaged();
        pictures << PictureFile::of(image, true);
    }
    return pictures;
}

} // namespace parlor::app
