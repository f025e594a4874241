#include "app/inference/engine_thread.h"

#include "app/inference/engine_worker.h"

#include <QCoreApplication>

namespace parlor::app {
namespace {

auto makePromise(auto& promises, RequestId id) {
    auto& promise = promises[id];
    promise.start();
    return promise.future();
}

void keepPromise(auto& promises, RequestId id, const auto& result) {
    auto node = promises.extract(id);
    node.mapped().addResult(result);
    node.mapped().finish();
}

} // namespace

EngineThread::EngineThread() : worker_(new EngineWorker) {
    worker_->moveToThread(&thread_);
    connect(&thread_, &QThread::finished, worker_, &QObject::deleteLater);
    connect(worker_, &EngineWorker::loadProgressed, this, &EngineThread::loadProgressed);
    connect(worker_, &EngineWorker::token, this, &EngineThread::token);
    connect(worker_, &EngineWorker::cacheChanged, this, &EngineThread::cacheChanged);

    // Promises are kept on this thread, or a result could overtake the tokens that are still queued.
    connect(worker_, &EngineWorker::modelFinished, this,
            [this](RequestId id, const ModelResult& result) { keepPromise(modelChanges_, id, result); });
    connect(worker_, &EngineWorker::replyFinished, this, [this](RequestId id, const ReplyResult& result) {
        keepPromise(replies_, id, result);
        if (replies_.empty())
            emit idle();
    });

    thread_.setObjectName("engine");
    thread_.start();
}

EngineThread::~EngineThread() {
    post([this] { worker_->shutDown(); });
    thread_.wait();
    // Delivers the final events: a promise that died without a result would crash whoever awaits it.
    QCoreApplication::sendPostedEvents(this, QEvent::MetaCall);
}

template <typename Job>
void EngineThread::post(Job job) {
    QMetaObject::invokeMethod(worker_, std::move(job), Qt::QueuedConnection);
}

QFuture<ModelResult> EngineThread::load(LoadRequest request) {
    const RequestId id = ++lastId_;
    post([this, id, request = std::move(request)] { worker_->load(id, request); });
    return makePromise(modelChanges_, id);
}

QFuture<ModelResult> EngineThread::resize(int context) {
    const RequestId id = ++lastId_;
    post([this, id, context] { worker_->resize(id, context); });
    return makePromise(modelChanges_, id);
}

QFuture<ModelResult> EngineThread::unload() {
    const RequestId id = ++lastId_;
    post([this, id] { worker_->unload(id); });
    return makePromise(modelChanges_, id);
}

EngineThread::Reply EngineThread::reply(ReplyRequest request) {
    const RequestId id = ++lastId_;
    post([this, id, request = std::move(request)]() mutable { worker_->reply(id, std::move(request)); });
    return {id, makePromise(replies_, id)};
}

void EngineThread::setSampling(RequestId id, const Sampling& sampling) {
    post([this, id, sampling] { worker_->setSampling(id, sampling); });
}

void EngineThread::endThinking(RequestId id) {
    post([this, id] { worker_->endThinking(id); });
}

void EngineThread::setThreads(int threads) {
    post([this, threads] { worker_->setThreads(threads); });
}

void EngineThread::clearCache() {
    post([this] { worker_->clearCache(); });
}

} // namespace parlor::app
