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
    connect(worker_, &EngineWorker::sleepChanged, this, &EngineThread::sleepChanged);
    connect(worker_, &EngineWorker::hostLost, this, &EngineThread::hostLost);
    connect(worker_, &EngineWorker::outlookChanged, this, &EngineThread::showOutlook);
    connect(worker_, &EngineWorker::measured, &speeds_, &Speeds::add);

    draftTimer_.setSingleShot(true);
    draftTimer_.setInterval(std::chrono::milliseconds(250));
    connect(&draftTimer_, &QTimer::timeout, this,
            [this] { post([this, draft = std::exchange(draft_, {})] { worker_->readAhead(draft); }); });

    // Promises are kept on this thread, or a result could overtake the tokens that are still queued.
    connect(worker_, &EngineWorker::modelFinished, this, [this](RequestId id, const ModelResult& result) {
        speeds_.setModel(result.model);
        keepPromise(modelChanges_, id, result);
    });
    connect(worker_, &EngineWorker::replyFinished, this, [this](RequestId id, const ReplyResult& result) {
        keepPromise(replies_, id, result);
        if (replies_.empty())
            emit idle();
    });

    thread_.setObjectName("engine");
    thread_.start();
}

EngineThread::~EngineThread() {
    postUrgently([this] { worker_->shutDown(); });
    thread_.wait();
    // Delivers the final events: a promise that died without a result would crash whoever awaits it.
    QCoreApplication::sendPostedEvents(this, QEvent::MetaCall);
}

void EngineThread::post(std::function<void()> call) {
    QMetaObject::invokeMethod(worker_, std::move(call), Qt::QueuedConnection);
}

void EngineThread::postUrgently(std::function<void()> call) {
    worker_->interruptions().announce();
    post([this, call = std::move(call)] {
        worker_->interruptions().arrive();
        call();
    });
}

QFuture<ModelResult> EngineThread::load(LoadRequest request) {
    const RequestId id = ++lastId_;
    postUrgently([this, id, request = std::move(request)] { worker_->load(id, request); });
    return makePromise(modelChanges_, id);
}

QFuture<ModelResult> EngineThread::resize(int context) {
    const RequestId id = ++lastId_;
    postUrgently([this, id, context] { worker_->resize(id, context); });
    return makePromise(modelChanges_, id);
}

QFuture<ModelResult> EngineThread::unload() {
    const RequestId id = ++lastId_;
    postUrgently([this, id] { worker_->unload(id); });
    return makePromise(modelChanges_, id);
}

EngineThread::Reply EngineThread::reply(ReplyRequest request) {
    if (draft_.chatId == request.chatId)
        draftTimer_.stop();
    const RequestId id = ++lastId_;
    postUrgently([this, id, request = std::move(request)]() mutable { worker_->reply(id, std::move(request)); });
    return {id, makePromise(replies_, id)};
}

void EngineThread::setSampling(RequestId id, const Sampling& sampling) {
    post([this, id, sampling] { worker_->setSampling(id, sampling); });
}

void EngineThread::endThinking(RequestId id) {
    post([this, id] { worker_->endThinking(id); });
}

void EngineThread::setThreads(Threads threads) {
    post([this, threads] { worker_->setThreads(threads); });
}

void EngineThread::setPreferences(const Preferences& preferences) {
    post([this, preferences] { worker_->setPreferences(preferences); });
}

void EngineThread::setFolder(const QString& folder) {
    speeds_.keepIn(folder + "/speeds.json");
    post([this, folder] { worker_->setCacheFolder(folder + "/chats"); });
}

void EngineThread::showChat(qint64 chatId) {
    if (draft_.chatId != chatId)
        draftTimer_.stop();
    postUrgently([this, chatId] { worker_->showChat(chatId); });
}

void EngineThread::readAhead(ReadAheadRequest request) {
    draft_ = std::move(request);
    // Not restarted, or steady typing would put it off for ever.
    if (!draftTimer_.isActive())
        draftTimer_.start();
}

void EngineThread::eraseUnsent(ReadAheadRequest remaining) {
    if (draft_.chatId == remaining.chatId)
        draftTimer_.stop();
    postUrgently([this, remaining = std::move(remaining)] { worker_->eraseUnsent(remaining); });
}

void EngineThread::keepUnsent(qint64 chatId) {
    post([this, chatId] { worker_->keepUnsent(chatId); });
}

void EngineThread::forgetChat(qint64 chatId) {
    if (draft_.chatId == chatId)
        draftTimer_.stop();
    postUrgently([this, chatId] { worker_->forgetChat(chatId); });
}

void EngineThread::runTrials(std::vector<Trial> trials, bool isRequested) {
    post([this, trials = std::move(trials), isRequested] { worker_->runTrials(trials, isRequested); });
}

server::JobQueue& EngineThread::apiQueue() {
    return worker_->api().queue();
}

void EngineThread::releaseApi() {
    post([this] { worker_->api().release(); });
}

void EngineThread::showOutlook(Outlook outlook) {
    // However few the tokens, the weights are read once, as for writing one.
    outlook.seconds = speeds_.secondsToRead(outlook.unreadTokens, outlook.promptTokens - outlook.unreadTokens);
    if (outlook.seconds > 0)
        outlook.seconds += speeds_.secondsToWrite(1);
    emit outlookChanged(outlook);
}

} // namespace parlor::app
