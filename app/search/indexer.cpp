#include "app/search/indexer.h"

#include "app/search/index_worker.h"
#include "app/store/chat_store.h"

#include <QPromise>
#include <QThread>

namespace parlor::app {

Indexer::Indexer(std::function<bool()> isEngineBusy)
    : thread_(QThread::create([this, isEngineBusy = std::move(isEngineBusy)] { work(isEngineBusy); })) {
    thread_->setObjectName("indexer");
    thread_->start();
}

Indexer::~Indexer() {
    inbox_.put([this] { worker_ = nullptr; }, true);
    thread_->wait();
}

void Indexer::work(const std::function<bool()>& isEngineBusy) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::milliseconds betweenLooks(200);
    constexpr std::chrono::minutes idleBeforeFreeing(10);
    IndexWorker worker([this](ProjectId project, const IndexStatus& status) {
        QMetaObject::invokeMethod(this, [this, project, status] { emit progressed(project, status); });
    });
    for (worker_ = &worker; worker_ != nullptr;) {
        if (const Inbox::Call call = inbox_.take()) {
            call();
        } else if (!worker.hasWork()) {
            const Clock::time_point bedtime = Clock::now() + idleBeforeFreeing;
            inbox_.waitUntil(bedtime);
            if (Clock::now() >= bedtime)
                worker.freeEmbedder();
        } else if (isEngineBusy()) {
            inbox_.waitUntil(Clock::now() + betweenLooks);
        } else {
            worker.step(inbox_.interruption());
        }
    }
}

void Indexer::setFolder(const QString& folder, ChatStore& store) {
    inbox_.put([this, folder] { worker_->setFolder(folder); }, false);
    for (const ProjectId project : IndexWorker::projectsIn(folder))
        if (store.projects().find(project).id == 0)
            forgetProject(project);
    for (const ChatId chat : IndexWorker::chatsIn(folder))
        if (!store.has(chat))
            forgetChat(chat);
}

void Indexer::setEmbedder(const QString& path) {
    if (std::exchange(embedder_, path) == path)
        return;
    inbox_.put([this, path] { worker_->setEmbedder(path); }, false);
    emit embedderChanged();
}

void Indexer::follow(const Project& project) {
    inbox_.put([this, project] { worker_->follow(project); }, false);
}

void Indexer::forgetProject(ProjectId project) {
    inbox_.put([this, project] { worker_->forgetProject(project); }, true);
}

void Indexer::forgetChat(qint64 chat) {
    inbox_.put([this, chat] { worker_->forgetChat(chat); }, true);
}

QFuture<SearchResult> Indexer::search(SearchRequest request) {
    const auto promise = std::make_shared<QPromise<SearchResult>>();
    promise->start();
    inbox_.put(
        [this, promise, request = std::move(request)] {
            promise->addResult(request.stop.stop_requested() ? SearchResult() : worker_->search(request));
            promise->finish();
        },
        true);
    return promise->future();
}

} // namespace parlor::app
