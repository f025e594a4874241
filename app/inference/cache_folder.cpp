#include "app/inference/cache_folder.h"

#include "app/storage/saving.h"
#include "engine/base/system/private_file.h"

#include <QCryptographicHash>
#include <QDir>

namespace parlor::app {
namespace {

/// Newest first.
QFileInfoList filesIn(const QString& folder, const QString& pattern) {
    return folder.isEmpty() ? QFileInfoList() : QDir(folder).entryInfoList({pattern}, QDir::Files, QDir::Time);
}

std::filesystem::path markOf(std::filesystem::path file) {
    return file.replace_extension(".unsent");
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
            remove(pathOf(file.filePath()));
    }
}

void CacheFolder::forget(qint64 chatId) const {
    for (const QFileInfo& file : filesIn(path_, QString::number(chatId) + "-*.cache"))
        remove(pathOf(file.filePath()));
}

bool CacheFolder::holdsUnsent(const std::filesystem::path& file) {
    std::error_code unreadable;
    return exists(markOf(file), unreadable);
}

void CacheFolder::markUnsent(const std::filesystem::path& file) {
    const PrivateFile mark(markOf(file));
}

void CacheFolder::remove(const std::filesystem::path& file) {
    std::error_code error;
    std::filesystem::remove(file, error);
    if (!error)
        std::filesystem::remove(markOf(file), error);
}

void CacheFolder::forgetUnsent(qint64 chatId) const {
    for (const QFileInfo& mark : filesIn(path_, QString::number(chatId) + "-*.unsent"))
        remove(pathOf(mark.filePath()).replace_extension(".cache"));
}

void CacheFolder::keepUnsent(qint64 chatId) const {
    for (const QFileInfo& mark : filesIn(path_, QString::number(chatId) + "-*.unsent"))
        QFile::remove(mark.filePath());
}

} // namespace parlor::app
