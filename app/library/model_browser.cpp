#include "app/library/model_browser.h"

#include "app/library/core/library_settings.h"
#include "engine/base/memory.h"

#include <QDir>
#include <QStandardPaths>
#include <QUrl>

namespace parlor::app {
namespace {

bool isModelFolder(const QDir& folder) {
    return folder.exists("config.json") && !folder.entryList({"*.safetensors"}, QDir::Files).isEmpty();
}

} // namespace

int ModelBrowser::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(entries_.size());
}

QVariant ModelBrowser::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Entry& entry = entries_[index.row()];
    switch (role) {
    case Name:
        return entry.name;
    case IsModel:
        return entry.isModel;
    case Detail:
        return entry.detail;
    default:
        return {};
    }
}

QHash<int, QByteArray> ModelBrowser::roleNames() const {
    return {{Name, "name"}, {IsModel, "isModel"}, {Detail, "detail"}};
}

QString ModelBrowser::pathAt(int row) const {
    return QDir(folder_).filePath(entries_.value(row).name);
}

bool ModelBrowser::folderIsModel() const {
    return !folder_.isEmpty() && isPickable(folder_);
}

bool ModelBrowser::isPickable(const QString& folder) const {
    return !findsChats_ && !findsFolders_ && isModelFolder(folder);
}

QVariantList ModelBrowser::places() {
    QVariantList places;
    const auto add = [&places](const QString& name, const QString& icon, const QString& path) {
        if (QFileInfo(path).isDir())
            places << QVariantMap{{"name", name}, {"icon", icon}, {"path", QDir::cleanPath(path)}};
    };
    add(tr("Home"), "home", QDir::homePath());
    add(tr("Downloads"), "download", QStandardPaths::writableLocation(QStandardPaths::DownloadLocation));
    add("Parlor", "model", LibrarySettings().downloadFolder());
    add(tr("Computer"), "computer", QDir::rootPath());
    return places;
}

void ModelBrowser::browse(const QString& folder) {
    beginResetModel();
    folder_ = QDir::cleanPath(folder);
    entries_.clear();
    const auto kinds = QDir::AllDirs | QDir::NoDotAndDotDot | (findsFolders_ ? QDir::Dirs : QDir::Files);
    for (const QFileInfo& file :
         QDir(folder_).entryInfoList({findsChats_ ? "*.json" : "*.gguf"}, kinds, QDir::DirsFirst | QDir::IgnoreCase)) {
        if (file.isFile())
            entries_ << Entry{file.fileName(), true, QString::fromStdString(describeBytes(file.size()))};
        else if (isPickable(file.filePath()))
            entries_ << Entry{file.fileName(), true, tr("Model folder")};
        else
            entries_ << Entry{file.fileName(), false, {}};
    }
    endResetModel();
    emit folderChanged();
}

void ModelBrowser::browseNear(const QString& model) {
    const QDir parent = QFileInfo(model).dir();
    browse(!model.isEmpty() && parent.exists() ? parent.absolutePath() : QDir::homePath());
}

void ModelBrowser::goUp() {
    browse(QFileInfo(folder_).path());
}

void ModelBrowser::activate(const QString& location) {
    const QString path = pathOf(location);
    if (QFileInfo(path).isDir() && !isPickable(path))
        browse(path);
    else
        emit picked(path);
}

void ModelBrowser::pick(const QString& location) {
    emit picked(pathOf(location));
}

QString ModelBrowser::pathOf(const QString& location) const {
    QString path = location.startsWith("file://") ? QUrl(location).toLocalFile() : location;
    if (path == "~" || path.startsWith("~/"))
        path.replace(0, 1, QDir::homePath());
    return QDir(folder_).absoluteFilePath(path);
}

} // namespace parlor::app
