#pragma once

#include <QAbstractListModel>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// The folders and models in one folder, for the picker. Qt's own dialog cannot offer a file and a folder alike, and
/// in Qt 6.4 it neither enters a folder with "#" in its name nor shows a size over 2 GiB.
class ModelBrowser : public QAbstractListModel {
    Q_OBJECT
    QML_ELEMENT

    /// Lists JSON files instead of models, from the next folder on.
    Q_PROPERTY(bool findsChats MEMBER findsChats_ NOTIFY findsChatsChanged)
    /// Lists folders alone.
    Q_PROPERTY(bool findsFolders MEMBER findsFolders_ NOTIFY findsFoldersChanged)
    Q_PROPERTY(QString folder READ folder NOTIFY folderChanged)
    Q_PROPERTY(bool folderIsModel READ folderIsModel NOTIFY folderChanged)
    /// Each has a name, an icon and a path.
    Q_PROPERTY(QVariantList places READ places NOTIFY folderChanged)

public:
    enum Role { Name = Qt::UserRole, IsModel, Detail };

    using QAbstractListModel::QAbstractListModel;

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    QString folder() const { return folder_; }
    bool folderIsModel() const;
    static QVariantList places();
    Q_INVOKABLE QString pathAt(int row) const;

    Q_INVOKABLE void browse(const QString& folder);
    /// Shows the folder around a model, or the home folder if that has gone.
    Q_INVOKABLE void browseNear(const QString& model);
    Q_INVOKABLE void goUp();

    /// Enters a plain folder, and reports anything else as picked. Takes a path, which may be relative or start with
    /// "~", or a file URL.
    Q_INVOKABLE void activate(const QString& location);
    /// Reports even a plain folder as picked.
    Q_INVOKABLE void pick(const QString& location);

signals:
    void findsFoldersChanged();
    void findsChatsChanged();
    void folderChanged();
    void picked(const QString& path);

private:
    bool isPickable(const QString& folder) const;
    QString pathOf(const QString& location) const;

    struct Entry {
        QString name;
        bool isModel = false;
        QString detail;
    };

    bool findsChats_ = false;
    bool findsFolders_ = false;
    QString folder_;
    QList<Entry> entries_;
};

} // namespace parlor::app
