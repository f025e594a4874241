#pragma once

#include <QAbstractListModel>
#include <QDir>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// One folder's entries, to choose files from or to save among. The dialog of Qt Quick 6.4 has no field for the name
/// of a new file, and does not enter a folder with "#" in its name.
class FileBrowser : public QAbstractListModel {
    Q_OBJECT
    QML_ELEMENT

    Q_PROPERTY(QString folder READ folder NOTIFY folderChanged)
    /// Each has a name, an icon and a path.
    Q_PROPERTY(QVariantList places READ places CONSTANT)
    /// Such as "*.json", from the next folder on. With none, every file is listed.
    Q_PROPERTY(QStringList patterns MEMBER patterns_ NOTIFY patternsChanged)
    Q_PROPERTY(bool showsHidden READ showsHidden WRITE setShowsHidden NOTIFY showsHiddenChanged)

public:
    enum Role { Name = Qt::UserRole, IsFolder, Size };
    enum Kind { Absent, File, Folder };
    Q_ENUM(Kind)

    using QAbstractListModel::QAbstractListModel;

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    QString folder() const { return folder_; }
    static QVariantList places();
    bool showsHidden() const { return showsHidden_; }
    void setShowsHidden(bool shows);
    Q_INVOKABLE QString nameAt(int row) const { return entries_.value(row).fileName(); }

    /// These take a path, which may be relative to the folder or start with "~", or a file URL.
    Q_INVOKABLE QString resolve(const QString& location) const;
    Q_INVOKABLE parlor::app::FileBrowser::Kind kindOf(const QString& location) const;
    /// Shows the home folder if there is no such folder.
    Q_INVOKABLE void browse(const QString& location);
    Q_INVOKABLE void goUp() { browse(QFileInfo(folder_).path()); }

signals:
    /// Or its entries have.
    void folderChanged();
    void patternsChanged();
    void showsHiddenChanged();

protected:
    struct Place {
        QString name;
        QString icon;
        QString path;
    };

    static QVariantList existing(std::initializer_list<Place> candidates);
    /// Every folder, and the files that match if they are wanted.
    QFileInfoList list(const QDir& shown, const QStringList& patterns, bool withFiles) const;

private:
    virtual QFileInfoList entriesIn(const QDir& shown) const;

    QString folder_;
    QFileInfoList entries_;
    QStringList patterns_;
    bool showsHidden_ = false;
};

} // namespace parlor::app
