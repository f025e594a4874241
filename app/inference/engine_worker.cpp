#include "app/inference/engine_worker.h"

#include "engine/base/fail.h"

#include <QThread>

#include <spdlog/spdlog.h>

#include <cmath>

namespace parlor::app {
namespace {

double seconds(std::chrono::steady_clock::duration span) {
    return std::chrono::duration<double>(span).count();
}

CacheFill fillOf(const Session& session) {
    return {session.usedTokens(), session.pinnedTokens()};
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

ReplyOpening start(Session& session, const ReplyRequest& request) {
    if (session.spell(request.chat.replyStart) != request.startSpelling.toStdString())
        fail("The model's file has changed since this reply was written. Regenerate the reply.");
    session.startChat(request.messages, request.options, request.chat);
    const ReplyProgress& progress = session.progress();
    return {QByteArray::fromStdString(session.spell(progress.prompt)),
            QString::fromStdString(progress.replyStart.content), QString::fromStdString(progress.replyStart.thinking)};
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

EngineWorker::EngineWorker() {
    connect(&stepper_, &QTimer::timeout, this, &EngineWorker::step);
}

void EngineWorker::load(RequestId id, const LoadRequest& request) {
    changeModel(id, [&] {
        spdlog::info("Loading {}", request.path.string());
        const ModelFile file(request.path);
        if (request.stop.stop_requested())
            throw Cancelled();
        // Only now, so that a bad file does not cost the reply under way.
        stopReplies();
        slot_.load(file, request.setup, request.stop, [this](LoadProgress progress) { emit loadProgressed(progress); });
    });
}

void EngineWorker::resize(RequestId id, int context) {
    changeModel(id, [&] {
        stopReplies();
        slot_.resize(context);
    });
}

void EngineWorker::unload(RequestId id) {
    changeModel(id, [this] {
        stopReplies();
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
    }
    result.model = slot_.describe();
    if (const auto& model = result.model)
        spdlog::info("Running {} ({}) on {}, with a context of {}", model->info.name, model->info.weightType,
                     model->computeDescription.toStdString(), model->capacity);
    else
        spdlog::info("No model is loaded");
    reportCache();
    emit modelFinished(id, result);
}

void EngineWorker::reply(RequestId id, ReplyRequest request) {
    replies_.push_back({id, std::move(request)});
    stepper_.start();
}

void EngineWorker::setSampling(RequestId id, const Sampling& sampling) {
    const auto reply = std::ranges::find(replies_, id, &Reply::id);
    if (reply == replies_.end())
        return;
    reply->request.options.sampling = sampling;
    spdlog::info("Reply {} goes on from token {} at temperature {}", id, reply->stats.replyTokens,
                 sampling.temperature);
}

void EngineWorker::endThinking(RequestId id) {
    const auto reply = std::ranges::find(replies_, id, &Reply::id);
    if (reply == replies_.end())
        return;
    reply->request.options.thinkingBudget = 0;
    if (reply->started)
        slot_.session()->endThinking();
}

void EngineWorker::setThreads(int threads) {
    try {
        slot_.setThreads(threads);
        spdlog::info("Threads: {}", threads);
    } catch (const std::exception& error) {
        spdlog::error("Could not start {} threads: {}", threads, error.what());
    }
}

void EngineWorker::clearCache() {
    stopReplies();
    if (Session* session = slot_.session())
        session->clear();
    reportCache();
}

void EngineWorker::shutDown() {
    stopReplies();
    slot_.unload();
    thread()->quit();
}

void EngineWorker::step() {
    try {
        if (const auto reason = advance(replies_.front()))
            finishReply(reason);
    } catch (const std::exception& error) {
        finishReply(std::nullopt, QString::fromUtf8(error.what()));
    }
}

std::optional<StopReason> EngineWorker::advance(Reply& reply) {
    const ReplyRequest& request = reply.request;
    if (request.stop.stop_requested())
        return StopReason::Stopped;
    Session* session = slot_.session();
    if (session == nullptr)
        fail("No model is loaded.");

    // Starting is a step of its own, so that the prompt's length is known before its first batch is read.
    Step made;
    std::optional<ReplyOpening> opening;
    if (reply.started) {
        session->setSampling(request.options.sampling);
        made = session->step(request.stop);
    } else {
        reply.startTime = Clock::now();
        opening = start(*session, request);
        reply.started = true;
    }

    const auto now = Clock::now();
    const ReplyProgress& progress = session->progress();
    ReplyStats& stats = reply.stats;
    if (stats.replyTokens == 0) {
        reply.firstTokenTime = now;
        stats.promptSeconds = seconds(now - reply.startTime);
    } else if (made.token) {
        stats.replySeconds = seconds(now - reply.firstTokenTime);
    }
    stats.promptTokens = static_cast<int>(progress.prompt.size()) - progress.reusedTokens;
    stats.readTokens = progress.readTokens;
    stats.replyTokens = progress.replyTokens;
    emit token(reply.id, {QString::fromStdString(made.text), QString::fromStdString(made.thinking), stats,
                          fillOf(*session), progress.firstRememberedMessage, opening, ratedTokenOf(made, *session)});
    return made.stop;
}

void EngineWorker::finishReply(std::optional<StopReason> reason, const QString& error) {
    const Reply reply = std::move(replies_.front());
    replies_.pop_front();
    if (replies_.empty())
        stepper_.stop();

    ReplyResult result{reason, error, reply.stats};
    if (reply.started)
        result.notices = slot_.session()->progress().notices;
    spdlog::info("Reply {} {}: read {} tokens in {:.3f} s, wrote {} tokens at {:.2f} tokens/s", reply.id,
                 describe(reason), reply.stats.readTokens, reply.stats.promptSeconds, reply.stats.replyTokens,
                 reply.stats.tokensPerSecond());
    reportCache();
    emit replyFinished(reply.id, result);
}

void EngineWorker::stopReplies() {
    while (!replies_.empty())
        finishReply(StopReason::Stopped);
}

void EngineWorker::reportCache() {
    const Session* session = slot_.session();
    emit cacheChanged(session != nullptr ? fillOf(*session) : CacheFill());
}

} // namespace parlor::app
