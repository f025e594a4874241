#pragma once

#include "app/library/hub.h"

#include <QCoro/QCoroTask>
#include <QObject>

#include <stop_token>

class QNetworkAccessManager;
class QNetworkReply;
class QNetworkRequest;

namespace parlor::app {

struct DownloadProgress {
    qint64 received = 0;
    qint64 total = 0;      ///< 0 until the hub has listed the files.
    bool checking = false; ///< A file's hash is being compared.
};

struct DownloadResult {
    QString path = {};  ///< What to open; empty if the download failed or was cancelled.
    QString error = {}; ///< Empty unless it failed.
};

/// Fetches models from the hub into a folder each. Files gather in a folder beside it, which takes the model's name
/// only when all are whole and checked, so a model that is there is never broken, and one that is not resumes.
class Downloader : public QObject {
    Q_OBJECT

public:
    Downloader(QString endpoint, QString folder);

    /// One at a time. Trigger `stop` on this object's thread, and before destroying it.
    QCoro::Task<DownloadResult> download(HubModel model, std::stop_token stop);

    /// What to open, or nothing if the model has not been downloaded.
    QString pathOf(const HubModel& model) const;
    bool isPartial(const HubModel& model) const;

signals:
    void progressed(parlor::app::DownloadProgress progress);

private:
    QCoro::Task<QList<HubFile>> list(HubModel model, std::stop_token stop);
    QCoro::Task<> fetch(HubModel model, HubFile file, std::stop_token stop);
    QCoro::Task<> verify(HubModel model, HubFile file, std::stop_token stop);
    void prepare(const HubModel& model, const QList<HubFile>& files);
    void install(const HubModel& model, const QList<HubFile>& files) const;

    QNetworkReply* get(QNetworkRequest request);
    void report(qint64 moreBytes, bool checking = false);
    QString folderOf(const HubModel& model) const;
    QString stageOf(const HubModel& model) const;
    QString partOf(const HubModel& model, const HubFile& file) const;

    QString endpoint_;
    QString folder_;
    QNetworkAccessManager* network_ = nullptr;
    DownloadProgress progress_;
};

} // namespace parlor::app
