#include "app/inference/window_reply.h"

#include "app/inference/window_tasks.h"

#include <spdlog/spdlog.h>

#include <cmath>

namespace parlor::app {
namespace {

double inSeconds(std::chrono::steady_clock::duration span) {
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
    case StopReason::Loop:
        return "was repeating itself";
    case StopReason::Stopped:
        return "was stopped";
    default:
        return "ended";
    }
}

} // namespace

WindowReply::WindowReply(WindowTasks& window, RequestId id, ReplyRequest request)
    : ReplyTask(Priority::User, request.stop, request.chatId), window_(window), id_(id), request_(std::move(request)) {}

void WindowReply::setSampling(const Sampling& sampling) {
    request_.options.sampling = sampling;
    if (session_)
        session_->setSampling(sampling);
    spdlog::info("Reply {} goes on from token {} at temperature {}", id_, stats_.replyTokens, sampling.temperature);
}

void WindowReply::endThinking() {
    request_.options.thinkingBudget = 0;
    if (session_)
        session_->endThinking();
}

/// Starting has a token event of its own, so that the prompt's length is known before its first batch is read.
Task::State WindowReply::start() {
    startTime_ = Clock::now();
    ChatCaches& caches = window_.wake(stop_);
    caches.adoptNewChat(request_.chatId);
    const std::shared_ptr<Session> session = caches.open(request_.chatId, stop_);
    if (!session)
        throw Cancelled();
    if (session->spell(request_.chat.replyStart) != request_.startSpelling.toStdString())
        throw Error("The model's file has changed since this reply was written. Regenerate the reply.");
    request_.options.speculate &= window_.scheduler().policy().speculate;
    session->startChat(request_.messages, request_.options, request_.chat);
    caches.setHoldsUnsent(request_.chatId, false);
    session_ = session;

    const Message& given = session->progress().replyStart;
    Step opening;
    opening.toolCalls = given.toolCalls;
    announce(opening, ReplyOpening{promptToKeep(*session), partsOf({}, QString::fromStdString(given.thinking),
                                                                   QString::fromStdString(given.content))});
    return State::Going;
}

Task::State WindowReply::accept(const Step& made, double seconds) {
    measure(made, seconds);
    announce(made);
    return made.stop ? finish(made.stop) : State::Going;
}

Task::State WindowReply::recover(const std::exception_ptr& error) try {
    std::rethrow_exception(error);
} catch (const Cancelled&) {
    return finish(StopReason::Stopped);
} catch (const FileChanged& changed) {
    finish(std::nullopt, QString::fromUtf8(changed.what()));
    throw;
} catch (const std::exception& failure) {
    return finish(std::nullopt, QString::fromUtf8(failure.what()));
}

void WindowReply::measure(const Step& made, double seconds) {
    const ReplyProgress& progress = session_->progress();
    const Threads threads = window_.models().threads();
    // The tokens that end the thinking for the model take no forward pass.
    const bool isDictated = request_.options.alternatives && !made.odds;
    // A step without guesses may be one in which a drafter catches up.
    const auto& model = window_.models().describe();
    const bool isPlain =
        progress.draftedTokens + progress.acceptedTokens == draftedOrAccepted_ && model && model->info.drafter.empty();
    if (const int read = progress.readTokens - stats_.readTokens; read > 0) {
        window_.reportSpeed({Measurement::Reading, threads.reading, read, depth_, seconds});
    } else if (made.token && !isDictated && isPlain) {
        if (plainSteps_.threads != threads.writing)
            plainSteps_ = {Measurement::Writing, threads.writing, 0, depth_, 0};
        ++plainSteps_.tokens;
        plainSteps_.seconds += seconds;
    }
}

void WindowReply::announce(const Step& made, std::optional<ReplyOpening> opening) {
    const auto now = Clock::now();
    const ReplyProgress& progress = session_->progress();
    if (stats_.replyTokens == 0) {
        firstTokenTime_ = now;
        stats_.promptSeconds = inSeconds(now - startTime_);
    } else if (made.token) {
        stats_.replySeconds = inSeconds(now - firstTokenTime_);
    }
    stats_.promptTokens = static_cast<int>(progress.prompt.size()) - progress.reusedTokens;
    stats_.readTokens = progress.readTokens;
    stats_.pictureEffort = progress.pictureEffort;
    stats_.spentEffort = progress.spentEffort;
    stats_.replyTokens = progress.replyTokens;
    depth_ = session_->usedTokens();
    draftedOrAccepted_ = progress.draftedTokens + progress.acceptedTokens;
    emit window_.token(id_, {partsOf({}, QString::fromStdString(made.thinking), QString::fromStdString(made.text)),
                             stats_, CacheFill::of(*session_), progress.firstRememberedMessage, std::move(opening),
                             ratedTokenOf(made, *session_), made.toolCalls});
}

Task::State WindowReply::finish(std::optional<StopReason> reason, const QString& error) {
    ReplyResult result{reason, error, stats_};
    if (session_) {
        result.notices = session_->progress().notices;
        window_.saveLater(request_.chatId);
        window_.reportSpeed(plainSteps_);
    }
    spdlog::info("Reply {} {}: read {} tokens in {:.3f} s, wrote {} tokens at {:.2f} tokens/s", id_, describe(reason),
                 stats_.readTokens, stats_.promptSeconds, stats_.replyTokens, stats_.tokensPerSecond());
    window_.reportCache();
    emit window_.replyFinished(id_, result);
    return State::Done;
}

} // namespace parlor::app
