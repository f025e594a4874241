#include "app/inference/background_jobs.h"

#include "app/inference/engine_worker.h"
#include "app/inference/power.h"

#include <QElapsedTimer>

#include <ctime>

namespace parlor::app {
namespace {

double secondsOn(const QElapsedTimer& timer) {
    return static_cast<double>(timer.nsecsElapsed()) / 1e9;
}

/// A job that needs no state but its step's own.
class SimpleJob final : public Job {
public:
    SimpleJob(Urgency urgency, std::optional<qint64> chatId, std::function<bool()> step)
        : Job(urgency, chatId), step_(std::move(step)) {}

    bool step() override { return step_(); }

private:
    std::function<bool()> step_;
};

class ReadingAheadJob final : public Job {
public:
    ReadingAheadJob(EngineWorker& worker, ReadAheadRequest request)
        : Job(Urgency::ReadingAhead, request.chatId), worker_(worker), request_(std::move(request)) {}

    bool step() override {
        const bool goesOn = session_ ? read() : start();
        // A few typed words are not worth a write to the disk, and a document is.
        constexpr int worthSaving = 256;
        if (!goesOn && readTokens_ >= worthSaving)
            worker_.saveLater(request_.chatId);
        return !goesOn;
    }

    void abandon() override {
        if (readTokens_ > 0)
            worker_.saveLater(request_.chatId);
    }

private:
    bool isAllowed() const {
        const Preferences& preferences = worker_.preferences();
        return preferences.readAhead && (preferences.readAheadOnBattery || !isOnBattery(preferences.powerSupplies));
    }

    bool start() {
        const bool allowed = isAllowed();
        if ((!allowed || request_.isChatAlone) && worker_.slot().isAsleep())
            return false;
        // Send would have to wake the model too, so nothing interrupts that.
        ChatCaches& caches = worker_.wake({});
        const auto session = caches.open(request_.chatId, worker_.interruptions().token());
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
            return false; // Send will report it. It may quote the draft, so it is not logged.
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
        const auto stop = session_->step(worker_.interruptions().token()).stop;
        if (stop == StopReason::Stopped)
            session_.reset();
        if (stop)
            return stop == StopReason::Stopped;

        const int tokens = session_->progress().readTokens - before;
        readTokens_ += tokens;
        worker_.reportSpeed({Measurement::Reading, worker_.slot().threads().reading, tokens, depth, secondsOn(timer)});
        reportProgress();
        return worker_.preferences().readAhead;
    }

    void reportProgress() {
        const ReplyProgress& progress = session_->progress();
        const auto prompt = static_cast<int>(progress.prompt.size());
        report({prompt, prompt - progress.reusedTokens - progress.readTokens});
    }

    void report(PromptSize size) {
        const int added = request_.addedTokens;
        emit worker_.outlookChanged({request_.chatId, size.tokens + added, size.unreadTokens + added});
        worker_.reportCache();
    }

    EngineWorker& worker_;
    ReadAheadRequest request_;
    std::shared_ptr<Session> session_; ///< Null until it has started, and after an interruption.
    int readTokens_ = 0;
};

std::optional<Measurement> measure(Engine& engine, const Trial& trial, const std::stop_token& stop) {
    QElapsedTimer timer;
    timer.start();
    const std::clock_t before = std::clock();
    const auto seconds = Stopwatch(engine).time(trial, stop);
    if (!seconds)
        return std::nullopt;
    // The pool's threads spin between tasks, so each uses a whole core if it gets one.
    const double cores = static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / secondsOn(timer);
    return Measurement{.kind = trial.tokens == 1 ? Measurement::WritingTrial : Measurement::ReadingTrial,
                       .threads = trial.threads,
                       .tokens = trial.tokens,
                       .depth = trial.depth,
                       .seconds = *seconds,
                       .wasCrowded = cores < 0.8 * trial.threads};
}

} // namespace

std::unique_ptr<Job> restoringJob(EngineWorker& worker, qint64 chatId) {
    return std::make_unique<SimpleJob>(Urgency::Restoring, chatId, [&worker, chatId] {
        ChatCaches* caches = worker.slot().caches();
        if (caches == nullptr || !caches->hasFile(chatId))
            return true;
        if (!caches->open(chatId, worker.interruptions().token()))
            return false;
        worker.reportCache();
        return true;
    });
}

std::unique_ptr<Job> readingAheadJob(EngineWorker& worker, ReadAheadRequest request) {
    return std::make_unique<ReadingAheadJob>(worker, std::move(request));
}

std::unique_ptr<Job> savingJob(EngineWorker& worker) {
    return std::make_unique<SimpleJob>(Urgency::Saving, std::nullopt, [&worker] {
        ChatCaches* caches = worker.slot().caches();
        return caches == nullptr || caches->saveSome();
    });
}

std::unique_ptr<Job> trialsJob(EngineWorker& worker, std::vector<Trial> trials, bool isRequested) {
    return std::make_unique<SimpleJob>(
        Urgency::Trial, std::nullopt, [&worker, trials = std::move(trials), isRequested]() mutable {
            if (isRequested)
                worker.wake({});
            Engine* engine = worker.slot().engine();
            if (engine == nullptr || (!isRequested && isOnBattery(worker.preferences().powerSupplies)))
                return true;
            const auto measurement = measure(*engine, trials.front(), worker.interruptions().token());
            if (!measurement)
                return false;
            worker.reportSpeed(*measurement);
            trials.erase(trials.begin());
            return trials.empty();
        });
}

} // namespace parlor::app
