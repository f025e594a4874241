#include "app/replies/reply_queue.h"

#include "app/controllers/model_controller.h"
#include "app/inference/engine_thread.h"
#include "app/replies/prompt.h"
#include "app/search/indexer.h"
#include "app/settings/settings.h"
#include "app/store/chat_store.h"

#include <QCoro/QCoroFuture>
#include <QtConcurrent/QtConcurrentRun>

namespace parlor::app {
namespace {

/// Each refresh draws a frame on a core that the engine is using, and costs more as the reply grows.
std::chrono::milliseconds refreshInterval(qsizetype characters) {
    return std::chrono::milliseconds(std::min<qsizetype>(125 + characters / 50, 600));
}

ReplyState stateAfter(std::optional<StopReason> reason) {
    if (!reason)
        return ReplyState::Failed;
    if (reason == StopReason::Length || reason == StopReason::Loop)
        return ReplyState::Limit;
    return reason == StopReason::End ? ReplyState::Complete : ReplyState::Stopped;
}

} // namespace

ReplyQueue::ReplyQueue(EngineThread& engine, ModelController& models, Settings& settings, ChatStore& store,
                       Indexer& indexer, ToolServers& servers)
    : engine_(engine), models_(models), settings_(settings), store_(store), indexer_(indexer),
      tools_(servers, indexer) {
    connect(&runner_, &CallRunner::callChanged, this, [this](MessageId reply) { publish(*entryOf(reply)); });
    refreshTimer_.setSingleShot(true);
    connect(&refreshTimer_, &QTimer::timeout, this, &ReplyQueue::refresh);
    connect(&engine, &EngineThread::token, this, &ReplyQueue::receive);
    connect(&engine, &EngineThread::cacheChanged, this, [this](CacheFill fill) {
        // Otherwise the last refresh of a reply would show an older fill again.
        turn_.unshown.fill = fill;
        gauges_.showCache(fill);
    });
    connect(&models, &ModelController::modelChanged, this, [this] { counter_.setTokenizer(models_.tokenizer()); });
}

ReplyQueue::~ReplyQueue() {
    turn_.stop.request_stop();
    for (Entry& entry : queue_)
        entry.toolsStop.request_stop();
    runner_.wake();
    disconnect();
    if (!turn_.isUnderWay)
        return;
    refresh();
    saveRecord();
}

void ReplyQueue::add(std::shared_ptr<Conversation> chat, MessageId reply, const QString& otherModel) {
    queue_.push_back({std::move(chat), reply, otherModel});
    prepareRound(reply, queue_.back().toolsStop.get_token());
    emit changed();
}

void ReplyQueue::addNextInstalment(const std::shared_ptr<Conversation>& chat, MessageId reply) {
    const MessageId inView = chat->leaf;
    if (!store_.append(*chat, reply, {{.state = ReplyState::Waiting}}))
        return;
    const MessageId added = chat->leaf;
    if (inView != reply) {
        chat->leaf = inView;
        store_.save(*chat);
    }
    emit instalmentAdded();
    add(chat, added);
}

void ReplyQueue::stop(ChatId chat) {
    const auto entry = std::ranges::find(queue_, chat, [](const Entry& each) { return each.chat->id; });
    if (entry == queue_.end())
        return;
    if (entry == queue_.begin() && turn_.isUnderWay) {
        turn_.stop.request_stop();
        finish({.reason = StopReason::Stopped, .stats = turn_.unshown.stats});
        return;
    }
    entry->toolsStop.request_stop();
    while (ToolUse* call = entry->message().openCall())
        call->close();
    entry->message().state = ReplyState::Stopped;
    publish(*entry);
    queue_.erase(entry);
    runner_.wake();
    if (!turn_.isUnderWay)
        startNext();
    emit changed();
}

std::deque<ReplyQueue::Entry>::iterator ReplyQueue::entryOf(MessageId reply) {
    return std::ranges::find(queue_, reply, &Entry::reply);
}

void ReplyQueue::answerCall(MessageId reply, int call, CallRunner::Consent consent) {
    const auto entry = entryOf(reply);
    if (const auto job = entry != queue_.end() ? entry->calls : std::nullopt)
        runner_.answer(*job, call, consent);
}

QList<std::pair<ChatId, MessageId>> ReplyQueue::asking() const {
    QList<std::pair<ChatId, MessageId>> replies;
    for (const Entry& entry : queue_)
        if (entry.calls && std::ranges::count(entry.message().calls(), ToolUse::State::Asking, &ToolUse::state) > 0)
            replies.emplace_back(entry.chat->id, entry.reply);
    return replies;
}

void ReplyQueue::applySampling() {
    if (turn_.id != 0)
        engine_.setSampling(turn_.id, replyOptionsFrom(queue_.front().chat->values, models_.recommended()).sampling);
}

void ReplyQueue::answerNow(ChatId chat) {
    if (turn_.id != 0 && queue_.front().chat->id == chat)
        engine_.endThinking(turn_.id);
}

std::shared_ptr<const TokenRecord> ReplyQueue::tokensOf(MessageId reply) const {
    if (turn_.record && queue_.front().reply == reply)
        return turn_.record;
    auto stored = TokenRecord::fromBytes(store_.tokensOf(reply));
    return stored ? std::make_shared<TokenRecord>(std::move(*stored)) : nullptr;
}

std::shared_ptr<Conversation> ReplyQueue::find(ChatId chat) const {
    const auto entry = std::ranges::find(queue_, chat, [](const Entry& each) { return each.chat->id; });
    return entry != queue_.end() ? entry->chat : nullptr;
}

void ReplyQueue::startNext() {
    turn_ = {};
    QSet<ChatId> waiting;
    const auto next = std::ranges::find_if(queue_, [&](const Entry& entry) {
        if (entry.calls || entry.isListing)
            waiting << entry.chat->id;
        return !waiting.contains(entry.chat->id);
    });
    if (next == queue_.end())
        return;
    std::rotate(queue_.begin(), next, next + 1);
    turn_.isUnderWay = true;
    ChatMessage& reply = current();
    reply.state = ReplyState::Streaming;
    turn_.earlier = reply.details;
    publish(queue_.front());
    write(turn_.stop.get_token());
}

QCoro::Task<> ReplyQueue::loadModelOf(std::shared_ptr<const Conversation> chat, std::stop_token stop,
                                      QString otherModel) {
    QFuture<void> settled = models_.settled();
    co_await settled;
    const QString model = otherModel.isEmpty() ? chat->model : otherModel;
    if (stop.stop_requested() || model.isEmpty() || model == models_.path())
        co_return;
    models_.openAgain(model);
    settled = models_.settled();
    co_await settled;
}

/// The destructor stops the turn, so after each wait the stop token also says whether this object still exists.
QCoro::Task<> ReplyQueue::write(std::stop_token stop) {
    const std::shared_ptr<Conversation> chat = queue_.front().chat;
    const QString otherModel = queue_.front().otherModel;
    co_await loadModelOf(chat, stop, otherModel);
    if (stop.stop_requested())
        co_return;
    if (const QString model = otherModel.isEmpty() ? chat->model : otherModel;
        !model.isEmpty() && model != models_.path()) {
        finish({.error = tr("%1 was not loaded. Choose a model for this chat, and try again.").arg(model)});
        co_return;
    }
    if (std::exchange(chat->model, models_.path()) != models_.path())
        emit modelTaken();

    if (current().parts.isEmpty() && getsExcerpts(*chat, chat->branch(current().id))) {
        co_await findExcerpts(stop);
        if (stop.stop_requested())
            co_return;
    }

    chat->renewTemplateTime();
    store_.save(*chat);
    turn_.record = recordToAddTo();
    const QList<ChatMessage> branch = chat->branch(current().id);
    Prompt prompt = promptFor(branch, systemPromptOf(*chat), models_.sees());
    const bool missesPictures = !models_.sees() && std::ranges::any_of(branch, hasPictures, &ChatMessage::attachments);
    turn_.rows = prompt.rows;
    ReplyRequest wanted = request(std::move(prompt.messages));
    current().details.model = models_.name();
    current().details.limit = wanted.options.maxTokens.value_or(ReplyOptions::defaultMaxTokens);
    const EngineThread::Reply reply = engine_.reply(std::move(wanted));
    turn_.id = reply.id;
    ReplyResult result = co_await reply.result;
    if (missesPictures)
        result.notices.push_back(tr("This model cannot see the chat's pictures.").toStdString());
    if (!stop.stop_requested())
        finish(result);
}

QCoro::Task<> ReplyQueue::findExcerpts(std::stop_token stop) {
    const std::shared_ptr<Conversation> chat = queue_.front().chat;
    const QList<ChatMessage> branch = chat->branch(current().id);
    SearchResult found;
    if (auto request = searchFor(branch, systemPromptOf(*chat), models_.capacity(), counter_.function())) {
        request->chat = chat->id;
        request->project = searchedProjectOf(*chat);
        request->stop = stop;
        const QFuture<SearchResult> searching = indexer_.search(std::move(*request));
        found = co_await searching;
        if (stop.stop_requested())
            co_return;
    }
    if (!found.error.isEmpty()) {
        turn_.stop.request_stop();
        finish({.error = found.error});
        co_return;
    }
    if (found.excerpts.isEmpty()) {
        const QFuture<Attachments> cutting = QtConcurrent::run(unsearchedExcerpts, branch, systemPromptOf(*chat),
                                                               models_.capacity(), counter_.function());
        found.excerpts = co_await cutting;
        if (stop.stop_requested())
            co_return;
    }
    for (const QString& notice : std::as_const(found.notices))
        current().details.notices += notice + u'\n';
    current().setAttachments(found.excerpts);
    publish(queue_.front());
}

/// None if the model searches it by itself.
Project ReplyQueue::searchedProjectOf(const Conversation& chat) const {
    return chat.tools.contains(ChatTools::projectSearch) ? Project() : store_.projects().find(chat.project);
}

/// Has the reply wait for its turn, once its tools are listed. That may take minutes, if a server must be downloaded.
QCoro::Task<> ReplyQueue::prepareRound(MessageId reply, std::stop_token stop) {
    auto entry = entryOf(reply);
    entry->calls.reset();
    entry->tools.clear();
    entry->message().state = ReplyState::Waiting;
    publish(*entry);
    if (!entry->chat->tools.isEmpty()) {
        entry->isListing = true;
        // A consent must not outlast a change to the file.
        tools_.servers().reload();
        QCoro::Task<ToolServers::Listing> listing = tools_.list(entry->chat->tools, stop);
        ToolServers::Listing listed = co_await listing;
        if (stop.stop_requested())
            co_return;
        entry = entryOf(reply);
        entry->isListing = false;
        entry->tools = listed.tools;
        ChatMessage& message = entry->message();
        if (roundsIn(message.parts).size() > mostToolRounds)
            listed.problems
                << tr("After %L1 rounds of calls, the model had to answer without more.").arg(mostToolRounds);
        for (const QString& problem : std::as_const(listed.problems))
            if (!message.details.notices.contains(problem))
                message.details.notices += problem + u'\n';
    }
    if (!turn_.isUnderWay)
        startNext();
}

/// The next round starts a record of its own.
void ReplyQueue::addCalls() {
    ChatMessage& reply = current();
    const auto round = static_cast<int>(roundsIn(reply.parts).size());
    for (auto number = static_cast<int>(reply.calls().size()); const ToolCall& call : turn_.calls) {
        ++number;
        // Nine letters and digits, as Mistral's templates demand.
        const QString id =
            call.id.empty() ? QString("call%1").arg(number, 5, 10, QChar(u'0')) : QString::fromStdString(call.id);
        reply.parts << ToolUse{
            number, round, id, QString::fromStdString(call.name), {}, QString::fromStdString(call.arguments)};
    }
    turn_.record.reset();
    store_.saveTokens(reply.id, {});
}

/// The engine is free for other chats meanwhile.
void ReplyQueue::startCalls() {
    constexpr int leastResultTokens = 64;
    Entry& entry = queue_.front();
    const QString opening = systemPromptOf(*entry.chat) + QString::fromStdString(definitionsOf(entry.tools));
    const int room = roomForResults(entry.chat->branch(entry.reply), opening, models_.capacity(), counter_.function());
    const SearchRequest search{.question = {},
                               .tokens = std::max(room / static_cast<int>(turn_.calls.size()), leastResultTokens),
                               .count = counter_.function(),
                               .project = store_.projects().find(entry.chat->project),
                               .stop = entry.toolsStop.get_token()};
    const CallRunner::Job job{entry.chat, entry.reply, entry.tools, search,
                              models_.sees() ? models_.info()->eyesight : std::nullopt};
    entry.calls = job;
    startNext();
    runCalls(job);
}

QCoro::Task<> ReplyQueue::runCalls(CallRunner::Job job) {
    QCoro::Task<> running = runner_.run(job);
    co_await running;
    if (!job.search.stop.stop_requested())
        prepareRound(job.reply, job.search.stop);
}

std::shared_ptr<TokenRecord> ReplyQueue::recordToAddTo() const {
    const ChatMessage& reply = current();
    const auto kept = tokensOf(reply.id);
    if (kept && kept->model == models_.path() && !kept->tokens.isEmpty() && kept->characters == reply.length())
        return std::make_shared<TokenRecord>(*kept);
    if (reply.length() > 0)
        return nullptr;
    return std::make_shared<TokenRecord>(
        TokenRecord{.model = models_.path(), .thinking = chatOptionsFor(*queue_.front().chat).thinking});
}

/// Called only as a reply ends: SQLite writes a row whole, so a record in it would slow each save of the reply.
void ReplyQueue::saveRecord() {
    if (!turn_.record)
        return;
    turn_.record->characters = current().length();
    store_.saveTokens(current().id, turn_.record->toBytes());
}

QString ReplyQueue::systemPromptOf(const Conversation& chat) const {
    return store_.projects().find(chat.project).systemPromptWith(systemPromptIn(chat.values));
}

bool ReplyQueue::getsExcerpts(const Conversation& chat, const QList<ChatMessage>& branch) const {
    return !searchedProjectOf(chat).sources.isEmpty() || !largeDocumentsIn(branch).isEmpty();
}

ChatOptions ReplyQueue::chatOptionsFor(const Conversation& chat) const {
    ChatOptions options{.now = std::chrono::system_clock::from_time_t(chat.templateTime)};
    if (models_.canToggleThinking())
        options.thinking = settings_.thinking();
    options.templateSource = settings_.chatTemplate()->source().toStdString();
    options.templateVariables = settings_.chatTemplate()->variables().toStdString();
    options.tools = {.definitions = definitionsOf(tools_.known(chat.tools)), .enforced = true};
    return options;
}

ReplyRequest ReplyQueue::request(std::vector<Message> messages) const {
    const Conversation& chat = *queue_.front().chat;
    const ChatMessage& reply = current();
    ReplyRequest request{
        std::move(messages), replyOptionsFrom(chat.values, models_.recommended()), {}, turn_.stop.get_token()};
    // Instalments share nothing but the system prompt, and would only push the chat out of its cache.
    request.chatId = reply.instalment() > 0 ? noChat : chat.id;
    request.options.wrap = true;
    request.options.alternatives = TokenRecord::alternatives;

    ChatOptions& options = request.chat = chatOptionsFor(chat);
    options.tools.definitions = reply.instalment() > 0 ? "" : definitionsOf(queue_.front().tools);
    options.tools.forbidden = roundsIn(reply.parts).size() > mostToolRounds;
    // A reply is continued as it was begun.
    if (turn_.record) {
        request.messages.pop_back();
        options.thinking = turn_.record->thinking;
        for (const RatedToken& token : std::as_const(turn_.record->tokens)) {
            options.replyStart.push_back(token.chosen.token);
            request.startSpelling += token.chosen.spelling;
        }
    } else {
        options.continuesLast = true;
        options.thinking = !roundsIn(reply.parts).constLast().thinking.isEmpty();
    }
    return request;
}

void ReplyQueue::receive(RequestId id, const TokenEvent& event) {
    if (turn_.id != id)
        return;
    if (turn_.record && event.opening) {
        turn_.record->prompt = event.opening->prompt;
        current().parts = current().settledParts() + event.opening->parts;
    }
    if (turn_.record && event.rated)
        turn_.record->tokens << *event.rated;
    std::ranges::copy(event.calls, std::back_inserter(turn_.calls));

    TokenEvent& unshown = turn_.unshown;
    const bool isFirstToken = unshown.stats.replyTokens == 0 && event.stats.replyTokens > 0;
    extend(unshown.parts, event.parts);
    unshown = {unshown.parts, event.stats, event.fill, event.firstRememberedMessage};
    if (isFirstToken)
        refresh();
    else if (!refreshTimer_.isActive())
        refreshTimer_.start(refreshInterval(current().length()));
}

void ReplyQueue::refresh() {
    refreshTimer_.stop();
    TokenEvent& unshown = turn_.unshown;
    const ReplyStats& stats = unshown.stats;
    if (stats.promptTokens == 0)
        return;
    ChatMessage& reply = current();
    ReplyDetails& details = reply.details;
    details.tokens = turn_.earlier.tokens + stats.replyTokens;
    if (!turn_.rows.isEmpty())
        details.firstRemembered = turn_.rows.value(unshown.firstRememberedMessage, turn_.rows.last());
    if (stats.replyTokens > 1)
        details.tokensPerSecond = stats.tokensPerSecond();
    if (turn_.earlier.firstTokenSeconds == 0 || turn_.earlier.tokens == 0)
        details.firstTokenSeconds = stats.promptSeconds;
    if (!thinkingIn(unshown.parts).isEmpty())
        details.thinkingSeconds = turn_.earlier.thinkingSeconds + stats.replySeconds;
    extend(reply.parts, std::exchange(unshown.parts, {}));
    publish(queue_.front());
    gauges_.showProgress(stats, unshown.fill);
}

void ReplyQueue::finish(const ReplyResult& result) {
    refresh();
    if (!turn_.calls.empty())
        addCalls();
    saveRecord();
    ChatMessage& reply = current();
    reply.details.looped = result.reason == StopReason::Loop;
    reply.details.error = result.error;
    const QList<ChatMessage> branch = queue_.front().chat->branch(reply.id);
    for (const std::string& text : result.notices) {
        const QString notice = QString::fromStdString(text);
        const auto gaveIt = [&](const ChatMessage& message) { return message.details.notices.contains(notice); };
        if (std::ranges::none_of(branch, gaveIt))
            reply.details.notices += notice + u'\n';
    }
    gauges_.showResult(result.stats);
    const ReplyState state = stateAfter(result.reason);
    if (reply.hasOpenCall() && state == ReplyState::Complete) {
        startCalls();
        return;
    }
    while (ToolUse* call = reply.openCall())
        call->close();
    reply.state = state;
    publish(queue_.front());
    emit ended(*queue_.front().chat, reply.id);
    // A message that the user has sent meanwhile takes the next instalment's place.
    if (const auto chat = queue_.front().chat;
        (reply.state == ReplyState::Complete || reply.state == ReplyState::Limit) && reply.hasNextInstalment() &&
        chat->childrenOf(reply.id).isEmpty())
        addNextInstalment(chat, reply.id);
    queue_.pop_front();
    startNext();
    emit changed();
}

void ReplyQueue::publish(const Entry& entry) {
    store_.save(entry.chat->id, entry.message());
    emit replyChanged(entry.message());
}

} // namespace parlor::app
