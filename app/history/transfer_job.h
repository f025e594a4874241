#pragma once

#include "app/history/left_out.h"
#include "app/store/chat_store.h"

#include <condition_variable>
#include <thread>

namespace parlor::app {

/// An import or an export, which runs on a thread of its own and asks the GUI thread for each use of the store.
class TransferJob : public QObject {
    Q_OBJECT

public:
    struct Outcome {
        QString report = {};
        QString problem = {};
        ChatId onlyChat = 0; ///< If that was all that an imported file held.
    };

    void start();
    void stop() { thread_.request_stop(); }
    /// Call it before the job is destroyed, since the thread uses the members of the subclass.
    void stopAndWait() { thread_ = {}; }

    double progress() const { return progress_; }
    virtual QString status() const = 0;
    /// Once it has ended.
    virtual Outcome outcome() const = 0;

signals:
    /// From its thread.
    void ended();

protected:
    TransferJob(ChatStore& store, QString path);

    /// On its thread. Throws Cancelled, or an Error that names the cause.
    virtual void run(const std::stop_token& stop) = 0;
    /// Waits until the GUI thread has done the work, which keeps the two in step and the memory small. Throws Cancelled
    /// once the job is stopped or the database has failed.
    void useStore(const std::function<void(ChatStore&)>& work);
    void setProgress(double share) { progress_ = share; }

    QString path() const { return path_; }
    QString fileName() const;
    bool wasStopped() const { return wasStopped_; }
    /// Why it ended early, if it did.
    QString failure() const { return failure_; }
    LeftOut& leftOut() { return leftOut_; }
    const LeftOut& leftOut() const { return leftOut_; }
    QString withLeftOut(const QString& summary) const;

private:
    ChatStore& store_;
    QString path_;
    LeftOut leftOut_;
    std::atomic<double> progress_ = 0;
    bool wasStopped_ = false;
    QString failure_;

    /// The GUI thread holds it while it works, so the waiting thread cannot leave meanwhile.
    std::mutex mutex_;
    std::condition_variable_any workDone_;
    const std::function<void(ChatStore&)>* work_ = nullptr;
    QString storeFailure_;
    std::stop_token stop_;
    std::jthread thread_;
};

} // namespace parlor::app
