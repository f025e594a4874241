#include "app/history/transfer_job.h"

#include <QDir>

namespace parlor::app {
namespace {

/// The readers go on after an Error, as the fault of one chat. A Cancelled ends them.
class StoreFailed : public Cancelled {};

} // namespace

TransferJob::TransferJob(ChatStore& store, QString path) : store_(store), path_(std::move(path)) {}

void TransferJob::start() {
    thread_ = std::jthread([this](const std::stop_token& stop) {
        stop_ = stop;
        try {
            run(stop);
        } catch (const StoreFailed&) {
            // Its own sentence is about a message that was not sent, and ends with the cause.
            failure_ = tr("Parlor's database failed: %1").arg(storeFailure_.section(": ", -1));
        } catch (const Cancelled&) {
            wasStopped_ = true;
        } catch (const std::bad_alloc&) {
            failure_ = tr("There is not enough memory.");
        } catch (const std::exception& error) {
            failure_ = QString::fromUtf8(error.what());
        }
        emit ended();
    });
}

void TransferJob::useStore(const std::function<void(ChatStore&)>& work) {
    std::unique_lock lock(mutex_);
    work_ = &work;
    const auto doWork = [this] {
        const std::unique_lock working(mutex_);
        if (work_ == nullptr)
            return;
        const auto watch = connect(&store_.database(), &ChatDatabase::failed, this,
                                   [this](const QString& problem) { storeFailure_ = problem; });
        (*std::exchange(work_, nullptr))(store_);
        disconnect(watch);
        workDone_.notify_one();
    };
    QMetaObject::invokeMethod(this, doWork, Qt::QueuedConnection);
    if (!workDone_.wait(lock, stop_, [this] { return work_ == nullptr; })) {
        work_ = nullptr;
        throw Cancelled();
    }
    if (!storeFailure_.isEmpty())
        throw StoreFailed();
}

QString TransferJob::fileName() const {
    return QFileInfo(QDir::cleanPath(path_)).fileName();
}

QString TransferJob::withLeftOut(const QString& summary) const {
    return (summary + "\n\n" + leftOut_.description()).trimmed();
}

} // namespace parlor::app
