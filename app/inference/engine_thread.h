#pragma once

#include "app/speeds/speeds.h"

#include <QFuture>
#include <QPromise>
#include <QThread>

#include <unordered_map>

namespace parlor::server {
class JobQueue;
}

namespace parlor::app {

class EngineWorker;

/// The engine as the GUI thread sees it: requests go in, and signals and futures come out. Every future gets exactly
/// one result, after all of its request's signals. A request is stopped through the token that it carries.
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

    /// Restores the chat's cache in the background, now and after each change of model. cacheChanged() follows it.
    void showChat(qint64 chatId);
    /// In place of the draft before, within a quarter of a second. No messages is no draft.
    void readAhead(ReadAheadRequest request);
    /// The user has taken back some of a draft, and this is what is left. The rest leaves the cache and its file.
    void eraseUnsent(ReadAheadRequest remaining);
    /// The draft has been sent, so what was read of it may stay.
    void keepUnsent(qint64 chatId);
    /// Deletes its cache, and stops any reply to it.
    void forgetChat(qint64 chatId);

    /// In the background. Ignored while earlier ones are running.
    void runTrials(std::vector<Trial> trials, bool isRequested);
    Speeds& speeds() { return speeds_; }

    /// What is put here, from any thread, is answered whenever no reply of the window's is under way.
    server::JobQueue& apiQueue();
    /// Frees the memory that the API's requests have taken.
    void releaseApi();

signals:
    void loadProgressed(parlor::app::LoadProgress progress);
    /// Once for each step of a reply.
    void token(parlor::app::RequestId id, const parlor::app::TokenEvent& event);
    /// The cache's fill after anything but a step.
    void cacheChanged(parlor::app::CacheFill fill);
    /// After readAhead(), and after each batch that it reads.
    void outlookChanged(parlor::app::Outlook outlook);
    /// The model has been unloaded for being idle, or has been loaded again.
    void sleepChanged(bool asleep);
    /// The model is of no more use.
    void hostLost(const QString& problem);
    /// The last reply has ended.
    void idle();

private:
    template <typename Result>
    using Promises = std::unordered_map<RequestId, QPromise<Result>>;

    void post(std::function<void()> call);
    /// Also ends the step of any background work.
    void postUrgently(std::function<void()> call);
    void showOutlook(Outlook outlook);

    QThread thread_{this};
    EngineWorker* worker_;
    RequestId lastId_ = 0;
    Promises<ModelResult> modelChanges_;
    Promises<ReplyResult> replies_;
    Speeds speeds_;
    ReadAheadRequest draft_;
    QTimer draftTimer_;
};

} // namespace parlor::app
