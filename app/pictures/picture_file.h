#pragma once

#include "app/pictures/data_url.h"

#include <QByteArray>
#include <QImage>

namespace parlor::app {

/// A picture's file, whose header has been checked. Copies are cheap, and any thread may use one. Whatever fails here
/// throws a BadPicture.
class PictureFile {
public:
    static constexpr qsizetype mostBytes = 500'000'000;

    /// Going by its first kilobyte, whether or not this computer can decode it.
    static bool startsLikeOne(const QByteArray& start);

    PictureFile() = default;
    explicit PictureFile(QByteArray bytes);
    /// Never throws: a damaged one keeps its bytes, and has no size.
    static PictureFile stored(const QByteArray& bytes);
    /// A file of the pixels alone, and so without the place or the camera of a photo.
    static PictureFile of(const QImage& image, bool isPhoto);
    /// Likewise for this one's.
    PictureFile withoutMetadata() const;

    bool isNull() const { return bytes_.isEmpty(); }
    const QByteArray& bytes() const { return bytes_; }
    /// Once it is upright.
    QSize size() const { return size_; }
    QString dataUrl() const;

    /// Upright, and laid on white. With `bounds`, it is no larger than those.
    QImage decode(QSize bounds = {}) const;
    Picture forModel(Detail detail) const;

    bool operator==(const PictureFile& other) const { return hash_ == other.hash_; }

private:
    QByteArray bytes_;
    QByteArray format_;
    QByteArray hash_;
    QSize size_;
};

/// Throws a BadPicture for any other kind of URL.
PictureFile pictureInDataUrl(std::string_view url);

} // namespace parlor::app
