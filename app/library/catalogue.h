#pragma once

#include "app/library/downloader.h"

#include <QAbstractListModel>
#include <QElapsedTimer>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// The models that Parlor offers to download, and the download under way.
class Catalogue : public QAbstractListModel {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(bool downloading READ isDownloading NOTIFY downloadingChanged)
    Q_PROPERTY(double progress READ progress NOTIFY progressChanged)
    Q_PROPERTY(QString progressText READ progressText NOTIFY progressChanged)

public:
    enum Role { Name = Qt::UserRole, Label, Summary, Size, Path, Partial, Active, Problem };

    /// `file` is the catalogue's JSON, and `folder` is where models go.
    Catalogue(const QString& file, const QString& endpoint, const QString& folder);
    ~Catalogue() override;

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    Q_INVOKABLE void download(int row);
    /// What has arrived is kept for the next try.
    Q_INVOKABLE void cancel();

    bool isDownloading() const { return activeRow_ >= 0; }
    double progress() const;
    QString progressText() const;

signals:
    void downloadingChanged();
    void progressChanged();
    void downloaded(const QString& path);

private:
    struct Entry {
        HubModel model;
        QString name;
        QString label;
        QString summary;
        qint64 bytes = 0;
        QString problem = {};
    };

    QCoro::Task<> run(int row);
    void showProgress(DownloadProgress progress);
    void rowChanged(int row);

    QList<Entry> entries_;
    Downloader downloader_;
    std::stop_source stop_;
    int activeRow_ = -1;
    DownloadProgress progress_;
    QElapsedTimer sinceShown_;
};

} // namespace parlor::app
