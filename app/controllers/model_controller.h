#pragma once

#include "app/controllers/device_list.h"
#include "app/inference/requests.h"
#include "app/speeds/speeds.h"

#include <QCoro/QCoroTask>
#include <QFuture>
#include <QObject>
#include <QPromise>
#include <QUrl>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

class EngineThread;
class Settings;

/// The window's model: opens and unloads it, and keeps it in step with the settings.
class ModelController : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(bool loaded READ isLoaded NOTIFY modelChanged)
    Q_PROPERTY(QString name READ name NOTIFY modelChanged)
    Q_PROPERTY(QString summary READ summary NOTIFY modelChanged)
    Q_PROPERTY(QString compute READ compute NOTIFY modelChanged)
    Q_PROPERTY(int capacity READ capacity NOTIFY modelChanged)
    Q_PROPERTY(bool canToggleThinking READ canToggleThinking NOTIFY modelChanged)
    Q_PROPERTY(QString draftProblem READ draftProblem NOTIFY modelChanged)
    /// As in ModelInfo.
    Q_PROPERTY(QString drafter READ drafter NOTIFY modelChanged)
    Q_PROPERTY(bool asleep MEMBER asleep_ NOTIFY asleepChanged)
    Q_PROPERTY(parlor::app::Speeds* speeds READ speeds CONSTANT)
    Q_PROPERTY(parlor::app::DeviceList* devices READ devices CONSTANT)
    Q_PROPERTY(QString lastPath READ lastPath NOTIFY modelChanged)
    Q_PROPERTY(QString lastName READ lastName NOTIFY modelChanged)

    /// For each of the model's hosts, its `name`, `firstLayer`, `layers`, `weights` and `free` memory, and their ratio
    /// as `fill`.
    Q_PROPERTY(QVariantList hosts READ hosts NOTIFY modelChanged)
    /// Whether that is the problem, which retry() answers.
    Q_PROPERTY(bool hostFailed READ hasHostFailed NOTIFY problemChanged)

    Q_PROPERTY(bool loading READ isLoading NOTIFY loadingChanged)
    Q_PROPERTY(QString loadingName MEMBER loadingName_ NOTIFY loadingChanged)
    Q_PROPERTY(bool restoring READ isRestoring NOTIFY progressChanged)
    Q_PROPERTY(double progress READ progress NOTIFY progressChanged)

    Q_PROPERTY(QString problem READ problem WRITE setProblem NOTIFY problemChanged)
    Q_PROPERTY(QString notice READ notice WRITE setNotice NOTIFY noticeChanged)

public:
    ModelController(EngineThread& engine, Settings& settings);
    ~ModelController() override;

    /// Takes a file or a folder, in place of any load under way.
    Q_INVOKABLE void open(const QString& path);
    Q_INVOKABLE void openUrl(const QUrl& url);
    Q_INVOKABLE void cancel();
    Q_INVOKABLE void unload();
    /// Runs the trials of threads anew, even on battery.
    Q_INVOKABLE void measureAgain();
    /// Tries the model on every device, by loading it again after any reply.
    Q_INVOKABLE void measureDevices();
    /// Loads the model that a host has failed, over the listed hosts or on this computer alone.
    Q_INVOKABLE void retry(bool spread);

    /// Opens a model that was used before, which is not a new choice of the user's.
    void openAgain(const QString& path);
    /// Loads the model again, after any reply, so that it finds a draft that has just arrived.
    void lookForDraft();
    /// Opens the model of the last run, unless that run died while loading it.
    void reopenLast();

    /// Finishes once nothing is being loaded or resized.
    QFuture<void> settled();

    bool isLoaded() const { return model_.has_value(); }
    /// Null if none is loaded.
    const ModelInfo* info() const { return model_ ? &model_->info : nullptr; }
    bool sees() const { return model_ && model_->info.eyesight; }
    QString name() const;
    QString path() const;
    /// Of the model that is loading, as it was asked for, or else of the loaded one.
    QString nextPath() const;
    Sampling recommended() const { return model_ ? model_->info.recommended : Sampling(); }
    std::optional<ModelTokenizer> tokenizer() const { return model_ ? model_->info.tokenizer : std::nullopt; }
    /// Such as "135M parameters · Q8_0 · 145 MB".
    QString summary() const;
    QString compute() const { return model_ ? QString::fromStdString(model_->computeDescription) : QString(); }
    int capacity() const { return model_ ? model_->capacity : 0; }
    bool canToggleThinking() const { return model_ && model_->info.canToggleThinking; }
    /// Such as "Up to 2.1 GB of memory: weights 1.1 GB, cache 1.0 GB." The cache includes its snapshots.
    Q_INVOKABLE QString costOf(int context) const;
    QString draftProblem() const { return model_ ? QString::fromStdString(model_->draftProblem) : QString(); }
    QString drafter() const { return model_ ? QString::fromStdString(model_->info.drafter) : QString(); }
    Speeds* speeds() const;
    DeviceList* devices() { return &devices_; }
    QVariantList hosts() const;
    bool hasHostFailed() const { return failedLoad_.has_value(); }
    QString lastPath() const;
    QString lastName() const;

    bool isLoading() const { return !loadingName_.isEmpty(); }
    bool isRestoring() const { return progress_.restoring; }
    double progress() const { return progress_.fraction; }

    QString problem() const { return problem_; }
    void setProblem(const QString& problem);
    QString notice() const { return notice_; }
    void setNotice(const QString& notice);
    /// Drops both, unless the problem awaits the user's choice.
    void dismissMessages();

signals:
    void modelChanged();
    /// The model that open() was asked for has loaded.
    void chosen();
    void asleepChanged();
    void loadingChanged();
    void progressChanged();
    void problemChanged();
    void noticeChanged();

private:
    enum class Change { Choice, Model, Setup };

    struct FailedLoad {
        QString path;
        Change change;
    };

    void load(const QString& path, Change change);
    void showHostProblem(const QString& problem, FailedLoad failed);
    QCoro::Task<> follow(QFuture<ModelResult> request, Change change);
    void adopt(std::optional<LoadedModel> model);
    void applySetup();
    bool changesDrafter(const ModelSetup& wanted) const;
    void applyPreferences();
    void followSpeeds();
    ModelSetup wantedSetup(const QString& path) const;
    DeviceWish wantedDevice() const;
    GuestSetup wantedGuestSetup() const;
    void setLoadingName(const QString& name);

    EngineThread& engine_;
    Settings& settings_;
    std::optional<LoadedModel> model_;
    int pendingRequests_ = 0;
    std::optional<QPromise<void>> settled_;
    std::stop_source stop_;
    QString loadingName_;
    LoadProgress progress_;
    QString problem_;
    std::optional<FailedLoad> failedLoad_;
    QString notice_;
    bool asleep_ = false;
    bool hasNewDraft_ = false;
    std::int64_t measuresDevicesSince_ = 0; ///< As in DeviceWish.
    DeviceList devices_{[this] { return wantedDevice(); }};
    std::optional<Threads> threads_; ///< As the engine was last told.
    QTimer trialTimer_;
    bool areTrialsRequested_ = false;
};

} // namespace parlor::app
