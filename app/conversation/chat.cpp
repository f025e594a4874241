#include "app/conversation/chat.h"

#include "app/inference/engine_thread.h"
#include "app/inference/model_controller.h"
#include "app/settings/settings.h"

#include <QCoro/QCoroFuture>
#include <QLocale>
#include <QPointer>

namespace parlor::app {
namespace {

/// Each refresh draws a frame on a core that the engine is using, and costs more as the reply grows.
std::chrono::milliseconds refreshInterval(qsizetype characters) {
    return std::chrono::milliseconds(std::clamp<qsizetype>(characters / 30, 100, 400));
}

QString describe(const ReplyStats& stats) {
    if (stats.replyTokens < 2)
        return {};
    const QLocale locale;
    return Chat::tr("%1 tokens · %2 tokens/s")
        .arg(locale.toString(stats.replyTokens), locale.toString(stats.tokensPerSecond(), 'f', 1));
}

} // namespace

Chat::Chat(EngineThread& engine, ModelController& models, Settings& settings)
    : engine_(engine), models_(models), settings_(settings) {
    refreshTimer_.setSingleShot(true);
    connect(&refreshTimer_, &QTimer::timeout, this, &Chat::refresh);
    connect(&engine, &EngineThread::token, this, &Chat::receive);
    connect(&engine, &EngineThread::cacheChanged, &gauges_, &Gauges::showCache);
    connect(&models, &ModelController::loadingChanged, this, [this] {
        if (models_.isLoading())
            setProblem({});
    });
    connect(&settings, &Settings::samplingChanged, this, [this] {
        if (turn_)
            engine_.setSampling(turn_->id, settings_.sampling());
    });
}

Chat::~Chat() {
    if (turn_)
        turn_->stop.request_stop();
}

void Chat::send() {
    if (turn_ || draft_.trimmed().isEmpty())
        return;
    if (!models_.isLoaded() && !models_.isLoading()) {
        setProblem(tr("Download or open a model first. Your message will wait here."));
        return;
    }
    setProblem({});
    turn_ = std::make_unique<Turn>();
    messages_.append({.fromUser = true, .text = draft_});
    messages_.append({.streaming = true});
    setDraft({});
    emit replyingChanged();
    answer(turn_->stop.get_token());
}

void Chat::continueReply() {
    ChatMessage reply = messages_.messages().value(messages_.rowCount() - 1);
    if (turn_ || !reply.unfinished)
        return;
    turn_ = std::make_unique<Turn>();
    turn_->continues = true;
    turn_->earlierThinking = reply.thinkingSeconds;
    messages_.replaceLast(
        {.text = reply.text, .thinking = reply.thinking, .thinkingSeconds = reply.thinkingSeconds, .streaming = true});
    emit replyingChanged();
    answer(turn_->stop.get_token());
}

QCoro::Task<> Chat::answer(std::stop_token stop) {
    const QPointer self(this);
    const QFuture<void> settled = models_.settled();
    co_await settled;
    if (!self || stop.stop_requested())
        co_return;

    turn_->limit = settings_.replyLimit()->integer();
    ReplyRequest request{
        history(), {.sampling = settings_.sampling(), .maxTokens = turn_->limit, .wrap = true}, options_, stop};
    turn_->systemMessages = request.messages.front().role == "system" ? 1 : 0;
    request.chat.continuesLast = turn_->continues;
    request.chat.templateSource = settings_.chatTemplate()->source().toStdString();
    request.chat.templateVariables = settings_.chatTemplate()->variables().trimmed().toStdString();
    if (models_.canToggleThinking())
        request.chat.thinking = settings_.thinking() || !messages_.messages().last().thinking.isEmpty();
    const EngineThread::Reply reply = engine_.reply(std::move(request));
    turn_->id = reply.id;
    const ReplyResult result = co_await reply.result;
    if (self && !stop.stop_requested())
        finish(result);
}

void Chat::stop() {
    if (!turn_)
        return;
    turn_->stop.request_stop();
    finish({.reason = StopReason::Stopped, .stats = turn_->unshown.stats});
}

void Chat::startNew() {
    stop();
    messages_.removeLast(messages_.rowCount());
    options_ = {};
    noticesGiven_.clear();
    setFirstRemembered(0);
    setProblem({});
    gauges_.showResult({});
    engine_.clearCache();
}

/// An empty reply stays in, because some templates demand that the roles alternate.
std::vector<Message> Chat::history() const {
    std::vector<Message> history;
    if (const QString prompt = settings_.systemPrompt(); !prompt.trimmed().isEmpty())
        history.push_back({"system", prompt.toStdString()});
    for (const ChatMessage& message : messages_.messages()) {
        if (!message.streaming || turn_->continues)
            history.push_back(
                {message.fromUser ? "user" : "assistant", message.text.toStdString(), message.thinking.toStdString()});
    }
    return history;
}

void Chat::receive(RequestId id, const TokenEvent& event) {
    if (!turn_ || turn_->id != id)
        return;
    TokenEvent& unshown = turn_->unshown;
    const bool isFirstToken = unshown.stats.replyTokens == 0 && event.stats.replyTokens > 0;
    unshown = {unshown.text + event.text, unshown.thinking + event.thinking, event.stats, event.fill,
               event.firstRememberedMessage};
    if (isFirstToken)
        refresh();
    else if (!refreshTimer_.isActive())
        refreshTimer_.start(refreshInterval(messages_.messages().last().text.size()));
}

void Chat::refresh() {
    refreshTimer_.stop();
    TokenEvent& unshown = turn_->unshown;
    ChatMessage reply = messages_.messages().last();
    reply.text += std::exchange(unshown.text, {});
    if (!unshown.thinking.isEmpty())
        reply.thinkingSeconds = turn_->earlierThinking + unshown.stats.replySeconds;
    reply.thinking += std::exchange(unshown.thinking, {});
    messages_.replaceLast(reply);
    if (unshown.stats.promptTokens == 0)
        return;
    gauges_.showProgress(unshown.stats, unshown.fill);
    setFirstRemembered(std::max(unshown.firstRememberedMessage - turn_->systemMessages, 0));
}

void Chat::setFirstRemembered(int row) {
    if (std::exchange(firstRemembered_, row) != row)
        emit memoryChanged();
}

void Chat::finish(const ReplyResult& result) {
    refresh();
    ChatMessage reply = messages_.messages().last();
    if (!result.reason && reply.text.isEmpty() && reply.thinking.isEmpty()) {
        takeBack(result.error);
    } else {
        reply.streaming = false;
        reply.unfinished = result.reason != StopReason::End;
        reply.stats = describe(result.stats);
        reply.note = noteFor(result);
        messages_.replaceLast(reply);
    }
    gauges_.showResult(result.stats);
    turn_.reset();
    emit replyingChanged();
}

void Chat::takeBack(const QString& error) {
    const QString unsent = messages_.messages().at(messages_.rowCount() - 2).text;
    messages_.removeLast(2);
    setDraft(draft_.isEmpty() ? unsent : unsent + "\n\n" + draft_);
    setProblem(tr("Your message was not sent. %1").arg(error));
}

QString Chat::noteFor(const ReplyResult& result) {
    QStringList notes;
    for (const std::string& notice : result.notices) {
        if (noticesGiven_.insert(notice).second)
            notes << QString::fromStdString(notice);
    }
    if (!result.reason)
        notes << tr("The reply failed. %1").arg(result.error);
    else if (result.reason == StopReason::Stopped)
        notes << tr("Stopped.");
    else if (result.reason == StopReason::Length)
        notes << tr("The reply reached its limit of %L1 tokens. You can raise it in Settings.").arg(turn_->limit);
    return notes.join(u'\n');
}

void Chat::setDraft(const QString& draft) {
    if (std::exchange(draft_, draft) != draft)
        emit draftChanged();
}

void Chat::setProblem(const QString& problem) {
    if (std::exchange(problem_, problem) != problem)
        emit problemChanged();
}

} // namespace parlor::app
