#pragma once

#include "app/inference/requests.h"
#include "app/scheduler/scheduler.h"
#include "app/speeds/measurement.h"
#include "engine/session/tuning.h"

#include <QObject>

namespace parlor::app {

/// Turns the window's requests into the scheduler's tasks, and what those make into signals. It is called, and signals,
/// on the scheduler's thread. Every request with an id ends in exactly one modelFinished() or replyFinished().
class WindowTasks : public QObject {
    Q_OBJECT

public:
    explicit WindowTasks(Scheduler& scheduler);

    // EngineThread says what each of these means.
    void load(RequestId id, const LoadRequest& request);
    void resize(RequestId id, int context);
    void unload(RequestId id);
    void reply(RequestId id, ReplyRequest request);
    void setSampling(RequestId id, const Sampling& sampling);
    void endThinking(RequestId id);
    void showChat(qint64 chatId);
    void readAhead(ReadAheadRequest request);
    void eraseUnsent(const ReadAheadRequest& remaining);
    void eraseMessages(const ReadAheadRequest& remaining);
    void writeTitle(TitleRequest request);
    void keepUnsent(qint64 chatId);
    void forgetChat(qint64 chatId);
    void runTrials(std::vector<Trial> trials, bool isRequested);
    void setThreads(Threads threads);
    void setPreferences(const Preferences& preferences);

    // For the tasks.
    Scheduler& scheduler() const { return scheduler_; }
    Models& models() const { return scheduler_.models(); }
    const Preferences& preferences() const { return preferences_; }
    /// Loads a sleeping model again, and throws an Error if there is none.
    ChatCaches& wake(const std::stop_token& stop = {}) const;
    void saveLater(qint64 chatId);
    void reportCache();
    void reportSpeed(Measurement measurement);

signals:
    void loadProgressed(parlor::app::LoadProgress progress);
    void modelFinished(parlor::app::RequestId id, const parlor::app::ModelResult& result);
    void token(parlor::app::RequestId id, const parlor::app::TokenEvent& event);
    void replyFinished(parlor::app::RequestId id, const parlor::app::ReplyResult& result);
    void cacheChanged(parlor::app::CacheFill fill);
    void outlookChanged(parlor::app::Outlook outlook);
    void titleWritten(qint64 chatId, const QString& line);
    void measured(const parlor::app::Measurement& measurement);
    void sleepChanged(bool asleep);
    void modelMoved(const parlor::app::LoadedModel& model);
    void hostLost(const QString& problem);

private:
    void changeModel(RequestId id, const std::function<void()>& change);

    Scheduler& scheduler_;
    Preferences preferences_;
};

} // namespace parlor::app
