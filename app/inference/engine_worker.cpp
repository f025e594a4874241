#include "app/inference/engine_worker.h"

#include "app/inference/background_jobs.h"
#include "app/inference/reply_job.h"

#include <QThread>

#include <spdlog/spdlog.h>

namespace parlor::app {

EngineWorker::EngineWorker(MemoryProbe probe) : slot_(std::move(probe), [this] { api_.release(); }) {
    connect(&stepper_, &QTimer::timeout, this, &EngineWorker::step);
    hostTimer_.setInterval(std::chrono::milliseconds(500));
    connect(&hostTimer_, &QTimer::timeout, this, &EngineWorker::watchHosts);
    sleepTimer_.setSingleShot(true);
    connect(&sleepTimer_, &QTimer::timeout, this, [this] {
        spdlog::info("Unloading the idle model");
        sleep();
    });
}

void EngineWorker::load(RequestId id, const LoadRequest& request) {
    changeModel(id, [&] {
        spdlog::info("Loading {}", request.path.string());
        const ModelFile file(request.path);
        if (request.stop.stop_requested())
            throw Cancelled();
        // Only now, so that a bad file does not cost the reply under way.
        abandonAll();
        slot_.load(file, request.setup, request.stop, [this](LoadProgress progress) { emit loadProgressed(progress); });
    });
}

void EngineWorker::resize(RequestId id, int context) {
    changeModel(id, [&] {
        abandonAll();
        slot_.resize(context);
    });
}

void EngineWorker::unload(RequestId id) {
    changeModel(id, [this] {
        abandonAll();
        slot_.unload();
    });
}

void EngineWorker::changeModel(RequestId id, const std::function<void()>& change) {
    ModelResult result;
    try {
        change();
    } catch (const Cancelled&) {
        result.outcome = ModelResult::Outcome::Cancelled;
    } catch (const std::exception& error) {
        spdlog::warn("{}", error.what());
        result = {ModelResult::Outcome::Failed, QString::fromUtf8(error.what())};
        result.isAboutHosts = dynamic_cast<const HostLost*>(&error) != nullptr;
    }
    result.model = slot_.describe();
    if (result.model && !result.model->hosts.empty())
        hostTimer_.start();
    else
        hostTimer_.stop();
    if (const auto& model = result.model)
        spdlog::info("Running {} ({}) on {}, with a context of {}", model->info.name, model->info.weightType,
                     model->computeDescription.toStdString(), model->capacity);
    else
        spdlog::info("No model is loaded");
    showChat(shownChat_);
    add(savingJob(*this));
    emit sleepChanged(slot_.isAsleep());
    api_.resume();
    emit modelFinished(id, result);
}

void EngineWorker::reply(RequestId id, ReplyRequest request) {
    abandon([&](const Job& job) { return job.urgency() == Urgency::ReadingAhead && job.chatId() == request.chatId; });
    add(std::make_unique<ReplyJob>(*this, id, std::move(request)));
}

void EngineWorker::setSampling(RequestId id, const Sampling& sampling) {
    if (ReplyJob* reply = findReply(id))
        reply->setSampling(sampling);
}

void EngineWorker::endThinking(RequestId id) {
    if (ReplyJob* reply = findReply(id))
        reply->endThinking();
}

void EngineWorker::showChat(qint64 chatId) {
    abandon([&](const Job& job) {
        return job.urgency() == Urgency::Restoring ||
               (job.urgency() == Urgency::ReadingAhead && job.chatId() != chatId);
    });
    shownChat_ = chatId;
    if (ChatCaches* caches = slot_.caches())
        caches->keepOnly(chatId);
    reportCache();
    add(restoringJob(*this, chatId));
}

void EngineWorker::readAhead(ReadAheadRequest request) {
    abandon([](const Job& job) { return job.urgency() == Urgency::ReadingAhead; });
    // A draft that was written during a reply does not know that reply.
    const auto isReplying = [&](const auto& job) {
        return job->urgency() == Urgency::Window && job->chatId() == request.chatId;
    };
    if (!request.messages.empty() && slot_.describe() && std::ranges::none_of(jobs_, isReplying))
        add(readingAheadJob(*this, std::move(request)));
}

void EngineWorker::eraseUnsent(const ReadAheadRequest& remaining) {
    abandon([&](const Job& job) { return job.urgency() == Urgency::ReadingAhead && job.chatId() == remaining.chatId; });
    if (ChatCaches* caches = slot_.caches())
        caches->eraseUnsent(remaining);
    slot_.folder().forgetUnsent(remaining.chatId);
    add(savingJob(*this));
    reportCache();
}

void EngineWorker::keepUnsent(qint64 chatId) {
    if (ChatCaches* caches = slot_.caches())
        caches->setHoldsUnsent(chatId, false);
    slot_.folder().keepUnsent(chatId);
}

void EngineWorker::forgetChat(qint64 chatId) {
    abandon([&](const Job& job) { return job.chatId() == chatId; });
    if (ChatCaches* caches = slot_.caches())
        caches->forget(chatId);
    slot_.folder().forget(chatId);
    reportCache();
}

void EngineWorker::runTrials(std::vector<Trial> trials, bool isRequested) {
    if (!trials.empty() && std::ranges::count(jobs_, Urgency::Trial, &Job::urgency) == 0)
        add(trialsJob(*this, std::move(trials), isRequested));
}

void EngineWorker::setThreads(Threads threads) {
    if (threads == slot_.threads())
        return;
    try {
        slot_.setThreads(threads);
        spdlog::info("Threads: {} to read, {} to write", threads.reading, threads.writing);
    } catch (const std::exception& error) {
        spdlog::error("Could not start {} threads: {}", threads.reading, error.what());
    }
}

void EngineWorker::setPreferences(const Preferences& preferences) {
    preferences_ = preferences;
    slot_.folder().setLimit(preferences.cacheLimit);
    if (jobs_.empty())
        rest();
}

void EngineWorker::shutDown() {
    abandonAll();
    slot_.unload();
    sleepTimer_.stop();
    hostTimer_.stop();
    thread()->quit();
}

void EngineWorker::add(std::unique_ptr<Job> job) {
    const auto later = std::ranges::upper_bound(jobs_, job->urgency(), {}, &Job::urgency);
    jobs_.insert(later, std::move(job));
    sleepTimer_.stop();
    stepper_.start();
}

ChatCaches& EngineWorker::wake(const std::stop_token& stop) try {
    const bool wasAsleep = slot_.isAsleep();
    ChatCaches& caches = slot_.wake(stop);
    if (wasAsleep)
        emit sleepChanged(false);
    return caches;
} catch (const HostLost& lost) {
    emit hostLost(QString::fromUtf8(lost.what()));
    throw;
}

void EngineWorker::saveLater(qint64 chatId) {
    if (ChatCaches* caches = slot_.caches())
        caches->markUnsaved(chatId);
    add(savingJob(*this));
}

bool EngineWorker::tidyCaches() {
    ChatCaches* caches = slot_.caches();
    if (caches == nullptr)
        return true;
    if (!caches->saveSome())
        return false;
    caches->keepOnly(shownChat_);
    return true;
}

void EngineWorker::reportCache() {
    const Session* session = slot_.caches() != nullptr ? slot_.caches()->find(shownChat_) : nullptr;
    emit cacheChanged(session != nullptr ? CacheFill::of(*session) : CacheFill());
}

void EngineWorker::reportSpeed(Measurement measurement) {
    if (const auto& model = slot_.describe()) {
        measurement.model = model->info.path;
        measurement.compute = model->computeDescription;
        emit measured(measurement);
    }
}

void EngineWorker::step() {
    if (jobs_.empty()) {
        rest();
        return;
    }
    const auto job = jobs_.begin();
    try {
        if (!(*job)->step())
            return;
    } catch (const FileChanged& error) {
        spdlog::warn("{}", error.what());
        jobs_.erase(job);
        // Whatever wakes it reads the file as it is then.
        sleep();
        return;
    } catch (const std::exception& error) {
        spdlog::warn("{}", error.what());
    }
    jobs_.erase(job);
}

void EngineWorker::sleep() {
    abandonAll();
    slot_.sleep();
    emit sleepChanged(slot_.isAsleep());
    api_.resume();
}

void EngineWorker::rest() {
    stepper_.stop();
    sleepTimer_.stop();
    ChatCaches* caches = slot_.caches();
    if (caches != nullptr)
        caches->keepOnly(shownChat_);
    if (preferences_.sleepAfter.count() > 0 && (caches != nullptr || api_.hasGuest()) && api_.isIdle())
        sleepTimer_.start(preferences_.sleepAfter);
}

void EngineWorker::watchHosts() try {
    // A reply finds the loss by itself, and ends with its message.
    if (slot_.engine() != nullptr && std::ranges::count(jobs_, Urgency::Window, &Job::urgency) == 0)
        slot_.engine()->hosts();
} catch (const HostLost& lost) {
    spdlog::warn("{}", lost.what());
    emit hostLost(QString::fromUtf8(lost.what()));
}

ReplyJob* EngineWorker::findReply(RequestId id) {
    for (const auto& job : jobs_)
        if (auto* reply = dynamic_cast<ReplyJob*>(job.get()); reply != nullptr && reply->id() == id)
            return reply;
    return nullptr;
}

void EngineWorker::abandon(const std::function<bool(const Job&)>& which) {
    std::vector<std::unique_ptr<Job>> abandoned;
    for (auto& job : jobs_)
        if (which(*job))
            abandoned.push_back(std::move(job));
    jobs_.remove(nullptr);
    for (const auto& job : abandoned)
        job->abandon();
}

void EngineWorker::abandonAll() {
    api_.release();
    abandon([](const Job& /*job*/) { return true; });
}

} // namespace parlor::app
