#pragma once

#include "app/inference/model_slot.h"

#include <QObject>
#include <QTimer>

#include <deque>

namespace parlor::app {

/// Lives on the engine thread. It runs one step each turn of the event loop, so that whatever was asked meanwhile
/// applies to the next. Every request ends in exactly one modelFinished() or replyFinished().
class EngineWorker : public QObject {
    Q_OBJECT

public:
    EngineWorker();

    void load(RequestId id, const LoadRequest& request);
    void resize(RequestId id, int context);
    void unload(RequestId id);

    /// Replies are made in the order that they were asked for.
    void reply(RequestId id, ReplyRequest request);
    void setSampling(RequestId id, const Sampling& sampling);
    void endThinking(RequestId id);
    void setThreads(int threads);
    void clearCache();

    /// Ends every reply, frees the model and quits the thread.
    void shutDown();

signals:
    void loadProgressed(parlor::app::LoadProgress progress);
    void modelFinished(parlor::app::RequestId id, const parlor::app::ModelResult& result);
    void token(parlor::app::RequestId id, const parlor::app::TokenEvent& event);
    void replyFinished(parlor::app::RequestId id, const parlor::app::ReplyResult& result);
    void cacheChanged(parlor::app::CacheFill fill);

private:
    using Clock = std::chrono::steady_clock;

    struct Reply {
        RequestId id = 0;
        ReplyRequest request;
        bool started = false;
        Clock::time_point startTime = {};
        Clock::time_point firstTokenTime = {};
        ReplyStats stats = {};
    };

    void changeModel(RequestId id, const std::function<void()>& change);
    void step();
    std::optional<StopReason> advance(Reply& reply);
    void finishReply(std::optional<StopReason> reason, const QString& error = {});
    void stopReplies();
    void reportCache();

    ModelSlot slot_{freeMemory};
    std::deque<Reply> replies_;
    QTimer stepper_{this};
};

} // namespace parlor::app
