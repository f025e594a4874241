#include "app/inference/cache_folder.h"

#include <QCryptographicHash>
#include <QDir>

namespace parlor::app {
namespace {

/// Newest first.
QFileInfoList filesIn(const QString& folder, const QString& pattern) {
    return folder.isEmpty() ? QFileInfoList() : QDir(folder).entryInfoList({pattern}, QDir::Files, QDir::Time);
}

} // namespace

void CacheFolder::setPath(const QString& path) {
    path_ = path;
    trim();
}

void CacheFolder::setLimit(std::uint64_t bytes) {
    if (std::exchange(limit_, bytes) > bytes)
        trim();
}

std::filesystem::path CacheFolder::fileFor(qint64 chatId, const std::filesystem::path& model) const {
    if (!QFileInfo::exists(path_) && QDir().mkpath(path_))
        QFile::setPermissions(path_, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    // Viewing a chat with another model loaded must not make its own model's file look stale.
    const QByteArray hash =
        QCryptographicHash::hash(QByteArray::fromStdString(model.string()), QCryptographicHash::Sha256);
    return QDir(path_).filePath(QString::number(chatId) + u'-' + hash.left(8).toHex() + ".cache").toStdU16String();
}

void CacheFolder::trim() const {
    std::uint64_t bytes = 0;
    for (const QFileInfo& file : filesIn(path_, "*.cache")) {
        bytes += file.size();
        if (bytes > limit_)
            QFile::remove(file.filePath());
    }
}

void CacheFolder::forget(qint64 chatId) const {
    for (const QFileInfo& file : filesIn(path_, QString::number(chatId) + "-*.cache"))
        QFile::remove(file.filePath());
}

} // namespace parlor::app
