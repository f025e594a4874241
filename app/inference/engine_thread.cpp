#include "app/inference/engine_thread.h"

#include "app/inference/window_tasks.h"
#include "app/storage/paths.h"

#include <QCoreApplication>
#include <QThread>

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

EngineThread::EngineThread()
    : scheduler_(std::make_unique<Scheduler>()), tasks_(std::make_unique<WindowTasks>(*scheduler_)),
      thread_(QThread::create([this] {
          while (!isOver_)
              scheduler_->turn(std::chrono::hours(1));
      })) {
    const WindowTasks* tasks = tasks_.get();
    connect(tasks, &WindowTasks::loadProgressed, this, &EngineThread::loadProgressed);
    connect(tasks, &WindowTasks::token, this, &EngineThread::token);
    connect(tasks, &WindowTasks::cacheChanged, this, &EngineThread::cacheChanged);
    connect(tasks, &WindowTasks::sleepChanged, this, &EngineThread::sleepChanged);
    connect(tasks, &WindowTasks::titleWritten, this, &EngineThread::titleWritten);
    connect(tasks, &WindowTasks::hostLost, this, &EngineThread::hostLost);
    connect(tasks, &WindowTasks::outlookChanged, this, &EngineThread::showOutlook);
    connect(tasks, &WindowTasks::measured, &speeds_, &Speeds::add);

    readAheadTimer_.setSingleShot(true);
    readAheadTimer_.setInterval(std::chrono::milliseconds(250));
    connect(&readAheadTimer_, &QTimer::timeout, this, [this] {
        scheduler_->post([this, request = std::exchange(readAhead_, {})] { tasks_->readAhead(request); });
    });

    // Promises are kept on this thread, or a result could overtake the tokens that are still queued.
    connect(tasks, &WindowTasks::modelFinished, this, [this](RequestId id, const ModelResult& result) {
        speeds_.setModel(result.model);
        keepPromise(modelChanges_, id, result);
    });
    connect(tasks, &WindowTasks::modelMoved, this, [this](const LoadedModel& model) {
        speeds_.setModel(model);
        emit modelMoved(model);
    });
    connect(tasks, &WindowTasks::replyFinished, this, [this](RequestId id, const ReplyResult& result) {
        keepPromise(replies_, id, result);
        if (replies_.empty())
            emit idle();
    });

    thread_->setObjectName("engine");
    thread_->start();
}

EngineThread::~EngineThread() {
    scheduler_->interrupt([this] {
        isOver_ = true;
        scheduler_->models().unload();
    });
    thread_->wait();
    // Delivers the final events: a promise that died without a result would crash whoever awaits it.
    QCoreApplication::sendPostedEvents(this, QEvent::MetaCall);
}

QFuture<ModelResult> EngineThread::load(LoadRequest request) {
    const RequestId id = ++lastId_;
    scheduler_->interrupt([this, id, request = std::move(request)] { tasks_->load(id, request); });
    return makePromise(modelChanges_, id);
}

QFuture<ModelResult> EngineThread::resize(int context) {
    const RequestId id = ++lastId_;
    scheduler_->interrupt([this, id, context] { tasks_->resize(id, context); });
    return makePromise(modelChanges_, id);
}

QFuture<ModelResult> EngineThread::unload() {
    const RequestId id = ++lastId_;
    scheduler_->interrupt([this, id] { tasks_->unload(id); });
    return makePromise(modelChanges_, id);
}

EngineThread::Reply EngineThread::reply(ReplyRequest request) {
    if (readAhead_.chatId == request.chatId)
        readAheadTimer_.stop();
    const RequestId id = ++lastId_;
    scheduler_->interrupt(
        [this, id, request = std::move(request)]() mutable { tasks_->reply(id, std::move(request)); });
    return {id, makePromise(replies_, id)};
}

void EngineThread::setSampling(RequestId id, const Sampling& sampling) {
    scheduler_->post([this, id, sampling] { tasks_->setSampling(id, sampling); });
}

void EngineThread::endThinking(RequestId id) {
    scheduler_->post([this, id] { tasks_->endThinking(id); });
}

void EngineThread::setThreads(Threads threads) {
    scheduler_->post([this, threads] { tasks_->setThreads(threads); });
}

void EngineThread::setPreferences(const Preferences& preferences) {
    scheduler_->post([this, preferences] { tasks_->setPreferences(preferences); });
}

void EngineThread::setFolder(const QString& folder) {
    folder_ = folder;
    speeds_.keepIn(folder + "/speeds.json");
    scheduler_->post([this, folder] { scheduler_->models().folder().setPath(pathOf(folder) / "chats"); });
}

void EngineThread::showChat(qint64 chatId) {
    if (readAhead_.chatId != chatId)
        readAheadTimer_.stop();
    scheduler_->interrupt([this, chatId] { tasks_->showChat(chatId); });
}

void EngineThread::readAhead(ReadAheadRequest request) {
    readAhead_ = std::move(request);
    // Not restarted, or steady typing would put it off for ever.
    if (!readAheadTimer_.isActive())
        readAheadTimer_.start();
}

void EngineThread::eraseUnsent(ReadAheadRequest remaining) {
    if (readAhead_.chatId == remaining.chatId)
        readAheadTimer_.stop();
    scheduler_->interrupt([this, remaining = std::move(remaining)] { tasks_->eraseUnsent(remaining); });
}

void EngineThread::eraseMessages(ReadAheadRequest remaining) {
    readAheadTimer_.stop();
    scheduler_->interrupt([this, remaining = std::move(remaining)] { tasks_->eraseMessages(remaining); });
}

void EngineThread::writeTitle(TitleRequest request) {
    scheduler_->post([this, request = std::move(request)] { tasks_->writeTitle(request); });
}

void EngineThread::keepUnsent(qint64 chatId) {
    scheduler_->post([this, chatId] { tasks_->keepUnsent(chatId); });
}

void EngineThread::forgetChat(qint64 chatId) {
    if (readAhead_.chatId == chatId)
        readAheadTimer_.stop();
    scheduler_->interrupt([this, chatId] { tasks_->forgetChat(chatId); });
}

void EngineThread::runTrials(std::vector<Trial> trials, bool isRequested) {
    scheduler_->post([this, trials = std::move(trials), isRequested] { tasks_->runTrials(trials, isRequested); });
}

void EngineThread::setGuestSetup(GuestSetup setup) {
    scheduler_->post([this, setup = std::move(setup)] { scheduler_->models().setGuestSetup(setup); });
}

void EngineThread::freeApiMemory() {
    scheduler_->post([this] { scheduler_->models().freeApiMemory(); });
}

void EngineThread::showOutlook(Outlook outlook) {
    // However few the tokens, the weights are read once, as for writing one.
    outlook.seconds = speeds_.secondsToRead(outlook.unreadTokens, outlook.promptTokens - outlook.unreadTokens);
    if (outlook.seconds > 0)
        outlook.seconds += speeds_.secondsToWrite(1) + speeds_.secondsToEncode(outlook.pictureEffort);
    emit outlookChanged(outlook);
}

} // namespace parlor::app
