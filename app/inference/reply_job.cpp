#include "app/inference/reply_job.h"

#include "app/inference/engine_worker.h"
#include "engine/base/fail.h"

#include <spdlog/spdlog.h>

#include <cmath>

namespace parlor::app {
namespace {

double seconds(std::chrono::steady_clock::duration span) {
    return std::chrono::duration<double>(span).count();
}

std::optional<RatedToken> ratedTokenOf(const Step& step, const Session& session) {
    const auto spelt = [&](const Odds::Entry& entry) {
        return TokenChoice{entry.token, std::exp(entry.logProbability),
                           QByteArray::fromStdString(session.spell({&entry.token, 1}))};
    };
    if (!step.odds)
        return step.token ? std::optional(RatedToken{spelt({*step.token, 0})}) : std::nullopt;
    RatedToken rated{spelt(step.odds->chosen)};
    std::ranges::transform(step.odds->likeliest, std::back_inserter(rated.likeliest), spelt);
    return rated;
}

/// Each reply keeps its prompt, so a chat that has outgrown the context would otherwise take the square of its length.
QByteArray promptToKeep(const Session& session) {
    const std::span prompt(session.progress().prompt);
    const auto newest = static_cast<std::size_t>(session.capacity());
    const std::size_t mostSinks = newest / 2;
    if (prompt.size() <= mostSinks + newest)
        return QByteArray::fromStdString(session.spell(prompt));
    return QByteArray::fromStdString(
        fmt::format("{}\n[… {} tokens, which the model has forgotten …]\n{}", session.spell(prompt.first(mostSinks)),
                    prompt.size() - mostSinks - newest, session.spell(prompt.last(newest))));
}

const char* describe(std::optional<StopReason> reason) {
    if (!reason)
        return "failed";
    switch (*reason) {
    case StopReason::Length:
        return "reached its limit";
    case StopReason::ContextFull:
        return "filled the cache";
    case StopReason::Stopped:
        return "was stopped";
    default:
        return "ended";
    }
}

} // namespace

ReplyJob::ReplyJob(EngineWorker& worker, RequestId id, ReplyRequest request)
    : Job(Urgency::Window, request.chatId), worker_(worker), id_(id), request_(std::move(request)) {}

void ReplyJob::setSampling(const Sampling& sampling) {
    request_.options.sampling = sampling;
    spdlog::info("Reply {} goes on from token {} at temperature {}", id_, stats_.replyTokens, sampling.temperature);
}

void ReplyJob::endThinking() {
    request_.options.thinkingBudget = 0;
    if (session_)
        session_->endThinking();
}

bool ReplyJob::step() {
    try {
        const auto reason = advance();
        if (reason)
            finish(reason);
        return reason.has_value();
    } catch (const Cancelled&) {
        finish(StopReason::Stopped);
    } catch (const FileChanged& error) {
        finish(std::nullopt, QString::fromUtf8(error.what()));
        throw;
    } catch (const std::exception& error) {
        finish(std::nullopt, QString::fromUtf8(error.what()));
    }
    return true;
}

ReplyOpening ReplyJob::start() {
    startTime_ = Clock::now();
    ChatCaches& caches = worker_.wake(request_.stop);
    caches.adoptNewChat(request_.chatId);
    const std::shared_ptr<Session> session = caches.open(request_.chatId, request_.stop);
    if (!session)
        throw Cancelled();
    if (session->spell(request_.chat.replyStart) != request_.startSpelling.toStdString())
        fail("The model's file has changed since this reply was written. Regenerate the reply.");
    request_.options.speculate &= worker_.preferences().speculate;
    session->startChat(request_.messages, request_.options, request_.chat);
    caches.setHoldsUnsent(request_.chatId, false);
    session_ = session;
    const ReplyProgress& progress = session->progress();
    return {promptToKeep(*session), partsOf({}, QString::fromStdString(progress.replyStart.thinking),
                                            QString::fromStdString(progress.replyStart.content))};
}

Step ReplyJob::stepSession() {
    const ReplyProgress& progress = session_->progress();
    const int depth = session_->usedTokens();
    const int readBefore = progress.readTokens;
    const int draftsBefore = progress.draftedTokens + progress.acceptedTokens;
    const auto started = Clock::now();
    session_->setSampling(request_.options.sampling);
    Step made = session_->step(request_.stop);

    const double taken = seconds(Clock::now() - started);
    const Threads threads = worker_.slot().threads();
    // The tokens that end the thinking for the model take no forward pass.
    const bool isDictated = request_.options.alternatives && !made.odds;
    if (progress.readTokens > readBefore) {
        worker_.reportSpeed({Measurement::Reading, threads.reading, progress.readTokens - readBefore, depth, taken});
    } else if (made.token && !isDictated && progress.draftedTokens + progress.acceptedTokens == draftsBefore) {
        if (plainSteps_.threads != threads.writing)
            plainSteps_ = {Measurement::Writing, threads.writing, 0, depth, 0};
        ++plainSteps_.tokens;
        plainSteps_.seconds += taken;
    }
    return made;
}

std::optional<StopReason> ReplyJob::advance() {
    if (request_.stop.stop_requested())
        return StopReason::Stopped;

    // Starting is a step of its own, so that the prompt's length is known before its first batch is read.
    Step made;
    std::optional<ReplyOpening> opening;
    if (session_)
        made = stepSession();
    else
        opening = start();

    const auto now = Clock::now();
    const ReplyProgress& progress = session_->progress();
    if (stats_.replyTokens == 0) {
        firstTokenTime_ = now;
        stats_.promptSeconds = seconds(now - startTime_);
    } else if (made.token) {
        stats_.replySeconds = seconds(now - firstTokenTime_);
    }
    stats_.promptTokens = static_cast<int>(progress.prompt.size()) - progress.reusedTokens;
    stats_.readTokens = progress.readTokens;
    stats_.replyTokens = progress.replyTokens;
    emit worker_.token(id_, {partsOf({}, QString::fromStdString(made.thinking), QString::fromStdString(made.text)),
                             stats_, CacheFill::of(*session_), progress.firstRememberedMessage, opening,
                             ratedTokenOf(made, *session_)});
    return made.stop;
}

void ReplyJob::finish(std::optional<StopReason> reason, const QString& error) {
    ReplyResult result{reason, error, stats_};
    if (session_) {
        result.notices = session_->progress().notices;
        worker_.saveLater(request_.chatId);
        worker_.reportSpeed(plainSteps_);
    }
    spdlog::info("Reply {} {}: read {} tokens in {:.3f} s, wrote {} tokens at {:.2f} tokens/s", id_, describe(reason),
                 stats_.readTokens, stats_.promptSeconds, stats_.replyTokens, stats_.tokensPerSecond());
    worker_.reportCache();
    emit worker_.replyFinished(id_, result);
}

} // namespace parlor::app
