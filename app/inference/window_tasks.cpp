#include "app/inference/window_tasks.h"

#include "app/inference/background_tasks.h"
#include "app/inference/window_reply.h"
#include "engine/base/paths.h"

#include <spdlog/spdlog.h>

namespace parlor::app {
namespace {

/// Matches the tasks of one priority: for that chat, if one is given.
Scheduler::Filter tasksOf(Priority priority, std::optional<qint64> chatId = {}) {
    return [=](const Task& task) { return task.priority() == priority && (!chatId || task.chatId() == chatId); };
}

WindowReply* findReply(const Scheduler& scheduler, RequestId id) {
    return dynamic_cast<WindowReply*>(scheduler.find([id](const Task& task) {
        const auto* reply = dynamic_cast<const WindowReply*>(&task);
        return reply != nullptr && reply->id() == id;
    }));
}

} // namespace

WindowTasks::WindowTasks(Scheduler& scheduler) : scheduler_(scheduler) {
    models().onSleepChanged = [this](bool isAsleep) { emit sleepChanged(isAsleep); };
    models().onMoved = [this](const LoadedModel& model) { emit modelMoved(model); };
    models().onHostLost = [this](const HostLost& lost) {
        spdlog::warn("{}", lost.what());
        emit hostLost(QString::fromUtf8(lost.what()));
    };
}

void WindowTasks::load(RequestId id, const LoadRequest& request) {
    changeModel(id, [&] {
        spdlog::info("Loading {}", toUtf8(request.path));
        models().load(ModelSource::open(request.path), request.setup, request.stop,
                      [this](LoadProgress progress) { emit loadProgressed(progress); });
    });
}

void WindowTasks::resize(RequestId id, int context) {
    changeModel(id, [&] { models().resize(context); });
}

void WindowTasks::unload(RequestId id) {
    changeModel(id, [this] { models().unload(); });
}

void WindowTasks::changeModel(RequestId id, const std::function<void()>& change) {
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
    result.model = models().describe();
    if (const auto& model = result.model)
        spdlog::info("Running {} ({}) on {}, with a context of {}", model->info.name, model->info.weightType,
                     model->computeDescription, model->capacity);
    else
        spdlog::info("No model is loaded");
    showChat(models().shownChat());
    scheduler_.add(savingTask(*this));
    emit sleepChanged(models().isAsleep());
    emit modelFinished(id, result);
}

void WindowTasks::reply(RequestId id, ReplyRequest request) {
    scheduler_.abandon(tasksOf(Priority::ReadingAhead, request.chatId));
    scheduler_.add(std::make_unique<WindowReply>(*this, id, std::move(request)));
}

void WindowTasks::setSampling(RequestId id, const Sampling& sampling) {
    if (WindowReply* reply = findReply(scheduler_, id))
        reply->setSampling(sampling);
}

void WindowTasks::endThinking(RequestId id) {
    if (WindowReply* reply = findReply(scheduler_, id))
        reply->endThinking();
}

void WindowTasks::showChat(qint64 chatId) {
    scheduler_.abandon([&](const Task& task) {
        return task.priority() == Priority::Restoring ||
               (task.priority() == Priority::ReadingAhead && task.chatId() != chatId);
    });
    models().showChat(chatId);
    reportCache();
    scheduler_.add(restoringTask(*this, chatId));
}

void WindowTasks::readAhead(ReadAheadRequest request) {
    scheduler_.abandon(tasksOf(Priority::ReadingAhead));
    // A request that was made during a reply lacks that reply.
    const bool isReplying = scheduler_.find(tasksOf(Priority::User, request.chatId)) != nullptr;
    if (!request.messages.empty() && models().describe() && !isReplying)
        scheduler_.add(readingAheadTask(*this, std::move(request)));
}

void WindowTasks::eraseUnsent(const ReadAheadRequest& remaining) {
    scheduler_.abandon(tasksOf(Priority::ReadingAhead, remaining.chatId));
    if (ChatCaches* caches = models().caches())
        caches->eraseUnsent(remaining.chatId, remaining.messages, remaining.chat);
    models().folder().forgetUnsent(remaining.chatId);
    scheduler_.add(savingTask(*this));
    reportCache();
}

void WindowTasks::eraseMessages(const ReadAheadRequest& remaining) {
    scheduler_.abandon([&](const Task& task) { return task.chatId() == remaining.chatId; });
    models().folder().forget(remaining.chatId);
    if (ChatCaches* caches = models().caches()) {
        caches->setHoldsUnsent(remaining.chatId, true);
        caches->markUnsaved(remaining.chatId);
    }
    eraseUnsent(remaining);
}

void WindowTasks::writeTitle(TitleRequest request) {
    scheduler_.add(titlingTask(*this, std::move(request)));
}

void WindowTasks::keepUnsent(qint64 chatId) {
    if (ChatCaches* caches = models().caches())
        caches->setHoldsUnsent(chatId, false);
    models().folder().keepUnsent(chatId);
}

void WindowTasks::forgetChat(qint64 chatId) {
    scheduler_.abandon([&](const Task& task) { return task.chatId() == chatId; });
    if (ChatCaches* caches = models().caches())
        caches->forget(chatId);
    models().folder().forget(chatId);
    reportCache();
}

void WindowTasks::runTrials(std::vector<Trial> trials, bool isRequested) {
    if (!trials.empty() && scheduler_.find(tasksOf(Priority::Trial)) == nullptr)
        scheduler_.add(trialsTask(*this, std::move(trials), isRequested));
}

void WindowTasks::setThreads(Threads threads) {
    if (threads == models().threads())
        return;
    try {
        models().setThreads(threads);
        spdlog::info("Threads: {} to read, {} to write", threads.reading, threads.writing);
    } catch (const std::exception& error) {
        spdlog::error("Could not start {} threads: {}", threads.reading, error.what());
    }
}

void WindowTasks::setPreferences(const Preferences& preferences) {
    preferences_ = preferences;
    models().folder().setLimit(preferences.cacheLimit);
    scheduler_.setPolicy({preferences.speculate, preferences.sleepAfter});
}

ChatCaches& WindowTasks::wake(const std::stop_token& stop) const {
    models().wake(stop);
    return *models().caches();
}

void WindowTasks::saveLater(qint64 chatId) {
    if (ChatCaches* caches = models().caches())
        caches->markUnsaved(chatId);
    scheduler_.add(savingTask(*this));
}

void WindowTasks::reportCache() {
    const ChatCaches* caches = models().caches();
    const Session* session = caches != nullptr ? caches->find(models().shownChat()) : nullptr;
    emit cacheChanged(session != nullptr ? CacheFill::of(*session) : CacheFill());
}

void WindowTasks::reportSpeed(Measurement measurement) {
    if (const auto& model = models().describe()) {
        measurement.model = model->info.path;
        measurement.compute = model->computeDescription;
        emit measured(measurement);
    }
}

} // namespace parlor::app
