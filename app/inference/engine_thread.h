#pragma once

#include "app/inference/requests.h"
#include "app/speeds/speeds.h"

#include <QFuture>
#include <QPromise>

#include <unordered_map>

class QThread;

namespace parlor::app {

class Scheduler;
class WindowTasks;

/// The scheduler on a thread of its own, as the GUI thread sees it: requests go in, and signals and futures come out.
/// Every future gets exactly one result, after all of its request's signals. A request is stopped through the token
/// that it carries.
class EngineThread : public QObject {
    Q_OBJECT

public:
    struct Reply {
        RequestId id = 0;
        QFuture<ReplyResult> result;
    };

    EngineThread();
    ~EngineThread() override;

    /// These three stop any reply, except that a file that fails its check changes nothing.
    QFuture<ModelResult> load(LoadRequest request);
    QFuture<ModelResult> resize(int context);
    QFuture<ModelResult> unload();

    Reply reply(ReplyRequest request);
    bool isReplying() const { return !replies_.empty(); }

    /// These apply from the next step.
    void setSampling(RequestId id, const Sampling& sampling);
    void endThinking(RequestId id);
    void setThreads(Threads threads);
    void setPreferences(const Preferences& preferences);

    /// Where the chats' caches and the measured speeds are kept. Without one, nothing is.
    void setFolder(const QString& folder);
    QString folder() const { return folder_; }

    /// Restores the chat's cache in the background, now and after each change of model. cacheChanged() follows it.
    void showChat(qint64 chatId);
    /// Replaces the request before, within a quarter of a second. One with no messages only ends that.
    void readAhead(ReadAheadRequest request);
    /// The user has taken back some of an unsent message, and this is what is left. The rest leaves the cache and its
    /// file.
    void eraseUnsent(ReadAheadRequest remaining);
    /// Likewise for messages that the user has deleted. The chat's caches of other models go whole.
    void eraseMessages(ReadAheadRequest remaining);
    /// The message has been sent, so what was read of it may stay.
    void keepUnsent(qint64 chatId);
    /// Deletes its cache, and stops any reply to it.
    void forgetChat(qint64 chatId);

    /// In the background. titleWritten() follows, unless the model fails or changes.
    void writeTitle(TitleRequest request);

    /// In the background. Ignored while earlier ones are running.
    void runTrials(std::vector<Trial> trials, bool isRequested);
    Speeds& speeds() { return speeds_; }

    /// For the API, whose threads post their own tasks.
    Scheduler& scheduler() { return *scheduler_; }
    void setGuestSetup(GuestSetup setup);
    void freeApiMemory();

signals:
    void loadProgressed(parlor::app::LoadProgress progress);
    /// Once for each step of a reply.
    void token(parlor::app::RequestId id, const parlor::app::TokenEvent& event);
    /// The cache's fill after anything but a step.
    void cacheChanged(parlor::app::CacheFill fill);
    /// After readAhead(), and after each batch that it reads.
    void outlookChanged(parlor::app::Outlook outlook);
    void titleWritten(qint64 chatId, const QString& line);
    /// The model has been unloaded for being idle, or has been loaded again.
    void sleepChanged(bool asleep);
    /// As Models::onMoved.
    void modelMoved(const parlor::app::LoadedModel& model);
    /// The model is of no more use.
    void hostLost(const QString& problem);
    /// The last reply has ended.
    void idle();

private:
    template <typename Result>
    using Promises = std::unordered_map<RequestId, QPromise<Result>>;

    void showOutlook(Outlook outlook);

    std::unique_ptr<Scheduler> scheduler_;
    std::unique_ptr<WindowTasks> tasks_;
    bool isOver_ = false; ///< Only the engine thread uses it.
    std::unique_ptr<QThread> thread_;
    RequestId lastId_ = 0;
    Promises<ModelResult> modelChanges_;
    Promises<ReplyResult> replies_;
    QString folder_;
    Speeds speeds_;
    ReadAheadRequest readAhead_;
    QTimer readAheadTimer_;
};

} // namespace parlor::app
