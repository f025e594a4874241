#pragma once

#include "app/library/core/discovery.h"
#include "app/library/core/downloader.h"

#include <QElapsedTimer>
#include <QMap>
#include <QObject>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// Runs the window's downloads in turn, and knows how far each has got.
class Downloads : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(double progress READ progress NOTIFY progressChanged)
    Q_PROPERTY(QString progressText READ progressText NOTIFY progressChanged)

public:
    enum Phase { Absent, Waiting, Active, Paused, Finished };
    Q_ENUM(Phase)

    struct State {
        HubModel model;
        Phase phase = Absent;
        QString path = {}; ///< What to open, once finished.
        QString problem = {};
        QString warning = {};
        std::optional<OwnDownload> remains = {}; ///< What there is to resume.
        Check warnedBy = Check::None;
    };

    Downloads(HubClient& hub, const LibrarySettings& settings);
    ~Downloads() override;

    void start(const HubModel& model, bool despiteWarning);
    /// What has arrived is kept for the next start.
    void pause(const HubModel& model);

    State stateOf(const HubModel& model) const { return states_.value(model.id(), {model}); }
    /// Those that are waiting, active or paused.
    QList<State> unfinished() const;
    /// Takes what is on the disk as the truth about all that are neither waiting nor active.
    void adopt(const Findings& findings);

    bool isDownloading() const { return downloading_; }
    double progress() const { return progress_.fraction(); }
    QString progressText() const { return progress_.describe(); }

signals:
    void changed();
    void progressChanged();
    /// A download has come to an end of any kind. Both texts are empty after a pause or the listing's warning.
    void ended(const QString& path, const QString& problem);

private:
    struct Queued {
        HubModel model;
        Check overruled;
    };

    QCoro::Task<> work();
    void settle(const HubModel& model, const QString& folder, const DownloadResult& result);
    QString folderFor(const State& state) const;
    void showProgress(const DownloadProgress& progress);

    HubClient& hub_;
    const LibrarySettings& settings_;
    QMap<QString, State> states_;
    QList<Queued> queue_;
    bool downloading_ = false;
    std::stop_source stop_;
    DownloadProgress progress_;
    QElapsedTimer sinceShown_;
};

} // namespace parlor::app
