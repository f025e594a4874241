#include "app/files/file_browser.h"

#include "engine/base/system/memory.h"

#include <QStandardPaths>
#include <QUrl>

namespace parlor::app {

int FileBrowser::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(entries_.size());
}

QVariant FileBrowser::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const QFileInfo& entry = entries_[index.row()];
    switch (role) {
    case Name:
        return entry.fileName();
    case IsFolder:
        return entry.isDir();
    case Size:
        return entry.isDir() ? QString() : QString::fromStdString(describeBytes(entry.size()));
    default:
        return {};
    }
}

QHash<int, QByteArray> FileBrowser::roleNames() const {
    return {{Name, "name"}, {IsFolder, "isFolder"}, {Size, "size"}};
}

QVariantList FileBrowser::places() {
    return existing({{tr("Home"), "home", QDir::homePath()},
                     {tr("Desktop"), "folder", QStandardPaths::writableLocation(QStandardPaths::DesktopLocation)},
                     {tr("Documents"), "document", QStandardPaths::writableLocation(QStandardPaths::DocumentsLocation)},
                     {tr("Downloads"), "download", QStandardPaths::writableLocation(QStandardPaths::DownloadLocation)},
                     {tr("Computer"), "computer", QDir::rootPath()}});
}

QVariantList FileBrowser::existing(std::initializer_list<Place> candidates) {
    QVariantList places;
    for (const auto& [name, icon, path] : candidates)
        if (QFileInfo(path).isDir())
            places << QVariantMap{{"name", name}, {"icon", icon}, {"path", QDir::cleanPath(path)}};
    return places;
}

QFileInfoList FileBrowser::entriesIn(const QDir& shown) const {
    return list(shown, patterns_, true);
}

QFileInfoList FileBrowser::list(const QDir& shown, const QStringList& patterns, bool withFiles) const {
    QDir::Filters kinds = QDir::AllDirs | QDir::NoDotAndDotDot;
    kinds.setFlag(QDir::Files, withFiles).setFlag(QDir::Hidden, showsHidden_);
    return shown.entryInfoList(patterns, kinds, QDir::DirsFirst | QDir::IgnoreCase);
}

void FileBrowser::setShowsHidden(bool shows) {
    if (std::exchange(showsHidden_, shows) == shows)
        return;
    emit showsHiddenChanged();
    browse(folder_);
}

QString FileBrowser::resolve(const QString& location) const {
    QString path = location.startsWith("file://") ? QUrl(location).toLocalFile() : location;
    if (path == "~" || path.startsWith("~/"))
        path.replace(0, 1, QDir::homePath());
    // To Qt, a name that starts with a colon is a resource.
    return QDir::cleanPath(QDir(folder_).absoluteFilePath(path.startsWith(u':') ? "./" + path : path));
}

FileBrowser::Kind FileBrowser::kindOf(const QString& location) const {
    const QFileInfo info(resolve(location));
    return info.isDir() ? Folder : info.exists() ? File : Absent;
}

void FileBrowser::browse(const QString& location) {
    beginResetModel();
    folder_ = kindOf(location) == Folder ? resolve(location) : QDir::homePath();
    entries_ = entriesIn(folder_);
    endResetModel();
    emit folderChanged();
}

} // namespace parlor::app
