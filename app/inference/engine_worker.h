#pragma once

#include "app/inference/api_service.h"
#include "app/inference/interruptions.h"
#include "app/inference/model_slot.h"

#include <QObject>
#include <QTimer>

#include <list>

namespace parlor::app {

class ReplyJob;

/// Lives on the engine thread. Each turn of the event loop it runs one step of the most urgent job, so that whatever
/// was asked meanwhile applies to the next. Every request with an id ends in exactly one modelFinished() or
/// replyFinished().
class EngineWorker : public QObject {
    Q_OBJECT

public:
    explicit EngineWorker(MemoryProbe probe = freeMemory);

    void load(RequestId id, const LoadRequest& request);
    void resize(RequestId id, int context);
    void unload(RequestId id);

    void reply(RequestId id, ReplyRequest request);
    void setSampling(RequestId id, const Sampling& sampling);
    void endThinking(RequestId id);

    void showChat(qint64 chatId);
    void readAhead(ReadAheadRequest request);
    void eraseUnsent(const ReadAheadRequest& remaining);
    void keepUnsent(qint64 chatId);
    void forgetChat(qint64 chatId);
    /// Ignored while earlier ones are running.
    void runTrials(std::vector<Trial> trials, bool isRequested);

    void setThreads(Threads threads);
    void setPreferences(const Preferences& preferences);
    void setCacheFolder(const QString& path) { slot_.folder().setPath(path); }

    /// Ends every reply, saves the caches, frees the model and quits the thread.
    void shutDown();

    /// Jobs of one urgency run in the order that they were added.
    void add(std::unique_ptr<Job> job);

    ApiService& api() { return api_; }

    // For the jobs.
    ModelSlot& slot() { return slot_; }
    const Preferences& preferences() const { return preferences_; }
    Interruptions& interruptions() { return interruptions_; }
    /// Loads a sleeping model again, and throws an Error if there is none.
    ChatCaches& wake(const std::stop_token& stop);
    void saveLater(qint64 chatId);
    /// Saves a little, or frees the chats that are out of view once all is saved. Returns whether it has done that.
    bool tidyCaches();
    void reportCache();
    void reportSpeed(Measurement measurement);

signals:
    void loadProgressed(parlor::app::LoadProgress progress);
    void modelFinished(parlor::app::RequestId id, const parlor::app::ModelResult& result);
    void token(parlor::app::RequestId id, const parlor::app::TokenEvent& event);
    void replyFinished(parlor::app::RequestId id, const parlor::app::ReplyResult& result);
    void cacheChanged(parlor::app::CacheFill fill);
    void outlookChanged(parlor::app::Outlook outlook);
    void measured(const parlor::app::Measurement& measurement);
    void sleepChanged(bool asleep);
    void hostLost(const QString& problem);

private:
    void changeModel(RequestId id, const std::function<void()>& change);
    void step();
    void rest();
    void watchHosts();
    void sleep();
    ReplyJob* findReply(RequestId id);
    void abandon(const std::function<bool(const Job&)>& which);
    void abandonAll();

    ModelSlot slot_;
    Preferences preferences_;
    Interruptions interruptions_;
    ApiService api_{*this};
    qint64 shownChat_ = 0;
    std::list<std::unique_ptr<Job>> jobs_; ///< Most urgent first. They hold sessions, and so must go before the model.
    QTimer stepper_{this};
    QTimer sleepTimer_{this};
    QTimer hostTimer_{this};
};

} // namespace parlor::app
