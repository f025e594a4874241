#include "app/inference/background_tasks.h"

#include "app/inference/window_tasks.h"
#include "app/pictures/data_url.h"
#include "app/system/power.h"

#include <QElapsedTimer>

#include <ctime>

namespace parlor::app {
namespace {

double secondsOn(const QElapsedTimer& timer) {
    return static_cast<double>(timer.nsecsElapsed()) / 1e9;
}

/// Calls a function until that returns true.
class SimpleTask final : public Task {
public:
    SimpleTask(Priority priority, std::optional<qint64> chatId, std::function<bool()> work)
        : Task(priority, chatId), work_(std::move(work)) {}

    State step() override { return work_() ? State::Done : State::Going; }

private:
    std::function<bool()> work_;
};

class ReadingAheadTask final : public Task {
public:
    ReadingAheadTask(WindowTasks& window, ReadAheadRequest request)
        : Task(Priority::ReadingAhead, request.chatId), window_(window), request_(std::move(request)) {}

    State step() override {
        const bool goesOn = session_ ? read() : start();
        // A few typed words are not worth a write to the disk, and a document or a picture is.
        constexpr int worthSaving = 256;
        if (!goesOn && (readTokens_ >= worthSaving || hasEncoded_))
            window_.saveLater(request_.chatId);
        return goesOn ? State::Going : State::Done;
    }

    void abandon() override {
        if (readTokens_ > 0)
            window_.saveLater(request_.chatId);
    }

private:
    bool isAllowed() const {
        const Preferences& preferences = window_.preferences();
        return preferences.readAhead && (preferences.readAheadOnBattery || !isOnBattery(preferences.powerSupplies));
    }

    /// This and read() return whether there is more to do.
    bool start() {
        const bool allowed = isAllowed();
        if ((!allowed || request_.isChatAlone) && window_.models().isAsleep())
            return false;
        // Send would have to wake the model too, so nothing interrupts that.
        ChatCaches& caches = window_.wake();
        const auto session = caches.open(request_.chatId, window_.scheduler().interruption());
        if (!session)
            return true;
        try {
            const PromptSize size = session->measureChat(request_.messages, request_.chat);
            // Reading ahead may drop the end of the last reply, which Continue and Regenerate would want.
            const bool isFresh = request_.isChatAlone && size.unreadTokens <= size.tokens / 2;
            if (!allowed || !request_.mayBeRead || isFresh) {
                report(size);
                return false;
            }
            session->startReadingAhead(request_.messages, request_.chat);
        } catch (const Error&) {
            return false; // Send will report it. It may quote the message, so it is not logged.
        }
        if (!request_.isChatAlone)
            caches.setHoldsUnsent(request_.chatId, true);
        session_ = session;
        reportProgress();
        return true;
    }

    bool read() {
        const int depth = session_->usedTokens();
        const int before = session_->progress().readTokens;
        QElapsedTimer timer;
        timer.start();
        std::optional<StopReason> stop;
        try {
            stop = session_->step(window_.scheduler().interruption()).stop;
        } catch (const BadPicture&) {
            return false; // Send will report it.
        }
        if (stop == StopReason::Stopped)
            session_.reset();
        if (stop)
            return stop == StopReason::Stopped;

        const int tokens = session_->progress().readTokens - before;
        readTokens_ += tokens;
        hasEncoded_ |= session_->progress().spentEffort > 0;
        window_.reportSpeed(
            {Measurement::Reading, window_.models().threads().reading, tokens, depth, secondsOn(timer)});
        reportProgress();
        return window_.preferences().readAhead;
    }

    void reportProgress() {
        const ReplyProgress& progress = session_->progress();
        const auto prompt = static_cast<int>(progress.prompt.size());
        report({.tokens = prompt,
                .unreadTokens = prompt - progress.reusedTokens - progress.readTokens,
                .pictureEffort = progress.pictureEffort - progress.spentEffort});
    }

    void report(PromptSize size) {
        const int added = request_.addedTokens;
        emit window_.outlookChanged({.chatId = request_.chatId,
                                     .promptTokens = size.tokens + added,
                                     .unreadTokens = size.unreadTokens + added,
                                     .pictureEffort = size.pictureEffort});
        window_.reportCache();
    }

    WindowTasks& window_;
    ReadAheadRequest request_;
    std::shared_ptr<Session> session_; ///< Null until it has started, and after an interruption.
    int readTokens_ = 0;
    bool hasEncoded_ = false;
};

class TitlingTask final : public Task {
public:
    TitlingTask(WindowTasks& window, TitleRequest request)
        : Task(Priority::Titling, request.chatId), window_(window), request_(std::move(request)) {}

    State step() override try {
        if (!isUnderWay_)
            return start();
        const Step made = session_->step(window_.scheduler().interruption());
        line_ += QString::fromStdString(made.text);
        isUnderWay_ = made.stop != StopReason::Stopped;
        if (made.stop == StopReason::End || line_.contains(u'\n') || line_.contains(u'"'))
            emit window_.titleWritten(request_.chatId, line_.section(u'\n', 0, 0));
        else if (!made.stop || !isUnderWay_)
            return State::Going;
        return State::Done;
    } catch (const Error&) {
        return State::Done; // It may quote the chat, so it is not logged.
    }

private:
    /// After an interruption, what was read is still in the cache.
    State start() {
        constexpr int context = 1024;
        constexpr int mostTokens = 32;
        const RunningModel* model = window_.models().main();
        if (model == nullptr || window_.models().isSpread())
            return State::Done;
        if (!session_)
            session_ = model->makeSession(std::min(context, model->describe().capacity));
        session_->startChat(
            request_.messages,
            {.sampling = {.temperature = 0}, .maxTokens = mostTokens, .wrap = false, .speculate = false},
            request_.chat);
        line_.clear();
        isUnderWay_ = true;
        return State::Going;
    }

    WindowTasks& window_;
    TitleRequest request_;
    std::shared_ptr<Session> session_;
    bool isUnderWay_ = false;
    QString line_;
};

std::optional<Measurement> runTrial(Engine& engine, const Trial& trial, const std::stop_token& stop) {
    QElapsedTimer timer;
    timer.start();
    const std::clock_t before = std::clock();
    const auto seconds = Stopwatch(engine).time(trial, stop);
    if (!seconds)
        return std::nullopt;
    // The pool's threads spin while they wait, so each uses a whole core if it gets one.
    const double cores = static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / secondsOn(timer);
    return Measurement{.kind = trial.tokens == 1 ? Measurement::WritingTrial : Measurement::ReadingTrial,
                       .threads = trial.threads,
                       .tokens = trial.tokens,
                       .depth = trial.depth,
                       .seconds = *seconds,
                       .wasCrowded = !engine.gpu() && cores < 0.8 * trial.threads};
}

} // namespace

std::unique_ptr<Task> restoringTask(WindowTasks& window, qint64 chatId) {
    return std::make_unique<SimpleTask>(Priority::Restoring, chatId, [&window, chatId] {
        ChatCaches* caches = window.models().caches();
        if (caches == nullptr || !caches->hasFile(chatId))
            return true;
        if (!caches->open(chatId, window.scheduler().interruption()))
            return false;
        window.reportCache();
        return true;
    });
}

std::unique_ptr<Task> readingAheadTask(WindowTasks& window, ReadAheadRequest request) {
    return std::make_unique<ReadingAheadTask>(window, std::move(request));
}

std::unique_ptr<Task> savingTask(WindowTasks& window) {
    return std::make_unique<SimpleTask>(Priority::Saving, std::nullopt, [&window] {
        ChatCaches* caches = window.models().caches();
        return caches == nullptr || caches->saveSome();
    });
}

std::unique_ptr<Task> titlingTask(WindowTasks& window, TitleRequest request) {
    return std::make_unique<TitlingTask>(window, std::move(request));
}

std::unique_ptr<Task> trialsTask(WindowTasks& window, std::vector<Trial> trials, bool isRequested) {
    return std::make_unique<SimpleTask>(
        Priority::Trial, std::nullopt, [&window, trials = std::move(trials), isRequested]() mutable {
            if (isRequested)
                window.wake();
            RunningModel* model = window.models().main();
            if (model == nullptr || (!isRequested && isOnBattery(window.preferences().powerSupplies)))
                return true;
            const auto measurement = runTrial(model->engine(), trials.front(), window.scheduler().interruption());
            if (!measurement)
                return false;
            window.reportSpeed(*measurement);
            trials.erase(trials.begin());
            return trials.empty();
        });
}

} // namespace parlor::app
