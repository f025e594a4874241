#include "app/files/model_browser.h"

#include "app/library/core/library_settings.h"

#include <QStandardPaths>

namespace parlor::app {

QVariant ModelBrowser::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || (role != IsModel && role != Detail))
        return FileBrowser::data(index, role);
    const bool isFolder = FileBrowser::data(index, IsFolder).toBool();
    const bool isModelFolder = isFolder && isPickable(pathAt(index.row()));
    if (role == IsModel)
        return !isFolder || isModelFolder;
    return isModelFolder ? tr("Model folder") : FileBrowser::data(index, Size);
}

QHash<int, QByteArray> ModelBrowser::roleNames() const {
    return {{Name, "name"}, {IsModel, "isModel"}, {Detail, "detail"}};
}

QFileInfoList ModelBrowser::entriesIn(const QDir& shown) const {
    return list(shown, {"*.gguf"}, !findsFolders_);
}

bool ModelBrowser::isPickable(const QDir& candidate) const {
    return !findsFolders_ && candidate.exists("config.json") &&
           !candidate.entryList({"*.safetensors"}, QDir::Files).isEmpty();
}

QVariantList ModelBrowser::modelPlaces() const {
    return existing({{tr("Home"), "home", QDir::homePath()},
                     {tr("Downloads"), "download", QStandardPaths::writableLocation(QStandardPaths::DownloadLocation)},
                     {"Parlor", "model", LibrarySettings().downloadFolder()},
                     {tr("Computer"), "computer", QDir::rootPath()}});
}

void ModelBrowser::browseNear(const QString& model) {
    browse(model.isEmpty() ? QDir::homePath() : QFileInfo(model).absolutePath());
}

void ModelBrowser::activate(const QString& location) {
    if (kindOf(location) == Folder && !isPickable(resolve(location)))
        browse(location);
    else
        pick(location);
}

} // namespace parlor::app
