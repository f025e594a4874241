#pragma once

#include "app/inference/requests.h"

#include <QFuture>
#include <QPromise>
#include <QThread>

#include <unordered_map>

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

    /// These three apply from the next step.
    void setSampling(RequestId id, const Sampling& sampling);
    void endThinking(RequestId id);
    void setThreads(int threads);

    /// Stops any reply.
    void clearCache();

signals:
    void loadProgressed(parlor::app::LoadProgress progress);
    /// Once for each step of a reply.
    void token(parlor::app::RequestId id, const parlor::app::TokenEvent& event);
    /// The cache's fill after anything but a step.
    void cacheChanged(parlor::app::CacheFill fill);
    /// The last reply has ended.
    void idle();

private:
    template <typename Result>
    using Promises = std::unordered_map<RequestId, QPromise<Result>>;

    template <typename Job>
    void post(Job job);

    QThread thread_{this};
    EngineWorker* worker_;
    RequestId lastId_ = 0;
    Promises<ModelResult> modelChanges_;
    Promises<ReplyResult> replies_;
};

} // namespace parlor::app
