#pragma once

#include "app/files/file_browser.h"

namespace parlor::app {

/// The folders and models in one folder, for the picker. Qt's own dialog cannot offer a file and a folder alike, and
/// in Qt 6.4 it shows no size over 2 GiB.
class ModelBrowser : public parlor::app::FileBrowser { // qmllint needs the full name.
    Q_OBJECT
    QML_ELEMENT

    /// Lists folders alone.
    Q_PROPERTY(bool findsFolders MEMBER findsFolders_ NOTIFY findsFoldersChanged)
    Q_PROPERTY(bool folderIsModel READ folderIsModel NOTIFY folderChanged)
    /// As `places`, with the folder of Parlor's downloads.
    Q_PROPERTY(QVariantList modelPlaces READ modelPlaces NOTIFY folderChanged)

public:
    enum ModelRole { IsModel = Size + 1, Detail };

    using FileBrowser::FileBrowser;

    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    bool folderIsModel() const { return !folder().isEmpty() && isPickable(folder()); }
    QVariantList modelPlaces() const;
    Q_INVOKABLE QString pathAt(int row) const { return resolve(nameAt(row)); }

    /// Shows the folder around a model, or the home folder if that has gone.
    Q_INVOKABLE void browseNear(const QString& model);

    /// Enters a plain folder, and reports anything else as picked. Takes what resolve() does.
    Q_INVOKABLE void activate(const QString& location);
    /// Reports even a plain folder as picked.
    Q_INVOKABLE void pick(const QString& location) { emit picked(resolve(location)); }

signals:
    void findsFoldersChanged();
    void picked(const QString& path);

private:
    QFileInfoList entriesIn(const QDir& shown) const override;
    bool isPickable(const QDir& candidate) const;

    bool findsFolders_ = false;
};

} // namespace parlor::app
