#include "app/pictures/picture_file.h"

#include <QBuffer>
#include <QCoreApplication>
#include <QCryptographicHash>
#include <QImageReader>
#include <QMimeDatabase>
#include <QPainter>

#include <cmath>

namespace parlor::app {
namespace {

struct Text {
    Q_DECLARE_TR_FUNCTIONS(PictureFile)
};

/// No model is shown more, so a chat keeps no more.
constexpr double mostKeptPixels = 4096.0 * 4096;
/// A larger PNG is a photo after all.
constexpr qsizetype largestPng = 8'000'000;

[[noreturn]] void refuse(const QString& reason) {
    throw BadPicture(reason.toStdString());
}

[[noreturn]] void refuseAsDamaged() {
    refuse(Text::tr("It is a damaged or incomplete picture. Download or save it again."));
}

/// Other plugins would run an SVG or a PDF that a client has sent.
bool isTaken(const QByteArray& format) {
    static const QByteArrayList formats{"png", "jpeg", "webp", "gif", "bmp", "tiff", "heif", "heic", "avif"};
    return formats.contains(format);
}

struct Reader {
    explicit Reader(const QByteArray& bytes) {
        // Ours is the limit on pixels, which may take eight bytes each.
        [[maybe_unused]] static const bool isUnlimited = (QImageReader::setAllocationLimit(0), true);
        buffer.setData(bytes);
        buffer.open(QIODevice::ReadOnly);
        image.setAutoTransform(true);
    }

    QBuffer buffer;
    QImageReader image{&buffer};
};

/// It is a new image, so it also has none of the old one's texts.
QImage onWhite(QImage image) {
    QImage sheet(image.size(), QImage::Format_RGB32);
    sheet.fill(Qt::white);
    image.setDevicePixelRatio(1);
    QPainter(&sheet).drawImage(0, 0, image);
    return sheet;
}

QByteArray encode(const QImage& image, const char* format, int quality = -1) {
    QBuffer file;
    file.open(QIODevice::WriteOnly);
    if (!image.save(&file, format, quality))
        refuse(Text::tr("It could not be stored as %1.").arg(format));
    return file.data();
}

struct JpegLayout {
    bool isWhole = false;
    bool hasMetadata = false;
};

/// Qt fills what a JPEG lacks with grey, and says nothing.
JpegLayout layoutOf(const QByteArray& jpeg) {
    constexpr uchar startOfScan = 0xDA;
    constexpr uchar jfif = 0xE0;
    const auto byteAt = [&](qsizetype at) { return static_cast<uchar>(jpeg[at]); };
    JpegLayout layout;
    qsizetype at = 2;
    while (at + 4 <= jpeg.size() && (byteAt(at) != 0xFF || byteAt(at + 1) != startOfScan)) {
        const bool isSegment = byteAt(at) == 0xFF && byteAt(at + 1) != 0xFF;
        layout.hasMetadata |= !isSegment || byteAt(at + 1) > jfif;
        at += isSegment ? 2 + (byteAt(at + 2) << 8 | byteAt(at + 3)) : 1;
    }
    const qsizetype end = jpeg.indexOf("\xFF\xD9", at);
    return {end >= 0, layout.hasMetadata || end + 2 != jpeg.size()};
}

void checkSize(QSize size) {
    if (size.isEmpty())
        refuseAsDamaged();
    if (std::cmp_greater(qint64{size.width()} * size.height(), Picture::mostPixels))
        refuse(Text::tr("It has %L1 by %L2 pixels, which is more than %L3 million. Make it smaller first.")
                   .arg(size.width())
                   .arg(size.height())
                   .arg(Picture::mostPixels / 1'000'000));
}

} // namespace

bool PictureFile::startsLikeOne(const QByteArray& start) {
    // A text may start with "BM" too, and SVG is a text.
    return start.contains('\0') && (QMimeDatabase().mimeTypeForData(start).name().startsWith("image/") ||
                                    isTaken(Reader(start).image.format()));
}

PictureFile::PictureFile(QByteArray bytes) : bytes_(std::move(bytes)) {
    Reader reader(bytes_);
    format_ = reader.image.format();
    if (!isTaken(format_))
        refuse((startsLikeOne(bytes_.left(1024))
                    ? Text::tr("It is a picture of the type %1, which Parlor cannot decode on this computer.")
                          .arg(QMimeDatabase().mimeTypeForData(bytes_).name())
                    : Text::tr("It is not a picture.")) +
               u' ' + Text::tr("Save it as PNG or JPEG."));
    size_ = reader.image.size();
    checkSize(size_);
    if (format_ == "jpeg" && !layoutOf(bytes_).isWhole)
        refuseAsDamaged();
    if (reader.image.transformation().testFlag(QImageIOHandler::TransformationRotate90))
        size_.transpose();
    hash_ = QCryptographicHash::hash(bytes_, QCryptographicHash::Blake2b_256).toHex();
}

PictureFile PictureFile::stored(const QByteArray& bytes) try { return PictureFile(bytes); } catch (const BadPicture&) {
    PictureFile damaged;
    damaged.bytes_ = bytes;
    damaged.size_ = {0, 0};
    return damaged;
}

PictureFile PictureFile::of(const QImage& image, bool isPhoto) {
    checkSize(image.size());
    QImage kept = onWhite(image);
    if (const double excess = static_cast<double>(kept.width()) * kept.height() / mostKeptPixels; excess > 1)
        kept = kept.scaled((kept.size() / std::sqrt(excess)).expandedTo({1, 1}), Qt::IgnoreAspectRatio,
                           Qt::SmoothTransformation);
    constexpr int longestJpegSide = 65'500;
    const bool mustBePng = std::max(kept.width(), kept.height()) > longestJpegSide;
    const QByteArray png = isPhoto && !mustBePng ? QByteArray() : encode(kept, "PNG");
    return PictureFile(!png.isEmpty() && (mustBePng || png.size() <= largestPng) ? png : encode(kept, "JPEG", 95));
}

PictureFile PictureFile::withoutMetadata() const {
    const QImage image = decode();
    // A JPEG loses a little each time that it is written.
    if (format_ == "jpeg" && !layoutOf(bytes_).hasMetadata &&
        static_cast<double>(size_.width()) * size_.height() <= 1.001 * mostKeptPixels)
        return *this;
    return of(image, format_ == "jpeg" || format_.startsWith("hei") || format_ == "avif");
}

QString PictureFile::dataUrl() const {
    return QString::fromLatin1("data:image/" + format_ + ";base64," + bytes_.toBase64());
}

QImage PictureFile::decode(QSize bounds) const {
    if (size_.isEmpty())
        refuseAsDamaged();
    Reader reader(bytes_);
    const bool shrinks = bounds.isValid() && size_.boundedTo(bounds) != size_;
    if (shrinks) {
        const QSize shrunk = size_.scaled(bounds, Qt::KeepAspectRatio).expandedTo({1, 1});
        reader.image.setScaledSize(reader.image.size() == size_ ? shrunk : shrunk.transposed());
    }
    QImage image = reader.image.read();
    if (image.isNull() || (!shrinks && image.size() != size_))
        refuseAsDamaged();
    return image.hasAlphaChannel() ? onWhite(std::move(image)) : image;
}

Picture PictureFile::forModel(Detail detail) const {
    const auto pixels = [file = *this] {
        const QImage image = file.decode().convertToFormat(QImage::Format_RGB888);
        Pixels rgb{static_cast<std::size_t>(image.width()), static_cast<std::size_t>(image.height())};
        rgb.bytes.reserve(3 * rgb.width * rgb.height);
        for (int row = 0; row < image.height(); ++row)
            rgb.bytes.insert(rgb.bytes.end(), image.scanLine(row), image.scanLine(row) + 3 * rgb.width);
        return rgb;
    };
    return {hash_.toStdString(), static_cast<std::size_t>(size_.width()), static_cast<std::size_t>(size_.height()),
            pixels, detail};
}

} // namespace parlor::app
