#pragma once

#include "app/documents/excerpts/token_counter.h"
#include "app/message/conversation.h"
#include "app/replies/call_runner.h"
#include "app/replies/gauges.h"

#include <QCoro/QCoroTask>
#include <QTimer>

#include <deque>

namespace parlor::app {

class ChatStore;
class EngineThread;
class Indexer;
class ModelController;
class Settings;

/// Writes the replies of every chat, one at a time and whichever chat is in view, and saves them as they stream.
/// A reply that waits for a server, a tool or consent holds back only its own chat's.
class ReplyQueue : public QObject {
    Q_OBJECT

public:
    ReplyQueue(EngineThread& engine, ModelController& models, Settings& settings, ChatStore& store, Indexer& indexer,
               ToolServers& servers);
    ~ReplyQueue() override;

    /// Loads the chat's model when its turn comes. A reply that has some text or some tokens is continued.
    /// Given another model, the chat takes that one once it has loaded.
    void add(std::shared_ptr<Conversation> chat, MessageId reply, const QString& otherModel = {});
    /// Adds the reply to the instalment after the one that `reply` had.
    void addNextInstalment(const std::shared_ptr<Conversation>& chat, MessageId reply);
    /// Ends the chat's first reply at once, without waiting for the engine.
    void stop(ChatId chat);
    /// Hands the chat's sampling values to the reply under way.
    void applySampling();
    /// Ends the thinking of the chat's reply, if it is the one under way.
    void answerNow(ChatId chat);
    void answerCall(MessageId reply, int call, CallRunner::Consent consent);
    /// The replies that wait for the user's consent, each with its chat.
    QList<std::pair<ChatId, MessageId>> asking() const;

    /// Waits for any load under way, and then loads the chat's model if that is another. It may fail to.
    QCoro::Task<> loadModelOf(std::shared_ptr<const Conversation> chat, std::stop_token stop, QString otherModel = {});

    /// Null if none were kept. Those of the reply under way grow with it.
    std::shared_ptr<const TokenRecord> tokensOf(MessageId reply) const;

    /// With its project's instructions.
    QString systemPromptOf(const Conversation& chat) const;
    /// Whether a reply at the end of the branch is given passages or an instalment.
    bool getsExcerpts(const Conversation& chat, const QList<ChatMessage>& branch) const;
    /// What a new reply would start with.
    ChatOptions chatOptionsFor(const Conversation& chat) const;

    bool isEmpty() const { return queue_.empty(); }
    /// Null unless a reply of that chat is under way or waiting.
    std::shared_ptr<Conversation> find(ChatId chat) const;
    ChatTools& tools() { return tools_; }
    Gauges* gauges() { return &gauges_; }
    /// For the loaded model.
    const TokenCounter& counter() const { return counter_; }

signals:
    void changed();
    void instalmentAdded();
    void modelTaken();
    void ended(const parlor::app::Conversation& chat, parlor::app::MessageId reply);
    void replyChanged(const parlor::app::ChatMessage& reply);

private:
    struct Entry {
        std::shared_ptr<Conversation> chat;
        MessageId reply = 0;
        QString otherModel;
        std::optional<CallRunner::Job> calls = {}; ///< While they are being run.
        bool isListing = false;
        QList<Tool> tools = {};          ///< For its next round, or those of its calls.
        std::stop_source toolsStop = {}; ///< Ends the listing and the calls.

        ChatMessage& message() const { return chat->at(reply); }
    };

    /// One round of the first entry.
    struct Turn {
        bool isUnderWay = false;
        std::vector<ToolCall> calls;
        std::stop_source stop;
        RequestId id = 0;
        QList<int> rows;                     ///< As in Prompt.
        ReplyDetails earlier;                ///< From before it was continued.
        TokenEvent unshown;                  ///< The steps since the last refresh, merged.
        std::shared_ptr<TokenRecord> record; ///< Null if the reply goes on from text that it has no tokens for.
    };

    ChatMessage& current() const { return queue_.front().message(); }
    void startNext();
    QCoro::Task<> write(std::stop_token stop);
    QCoro::Task<> findExcerpts(std::stop_token stop);
    QCoro::Task<> prepareRound(MessageId reply, std::stop_token stop);
    Project searchedProjectOf(const Conversation& chat) const;
    void addCalls();
    void startCalls();
    QCoro::Task<> runCalls(CallRunner::Job job);
    std::deque<Entry>::iterator entryOf(MessageId reply);
    std::shared_ptr<TokenRecord> recordToAddTo() const;
    void saveRecord();
    ReplyRequest request(std::vector<Message> messages) const;
    void receive(RequestId id, const TokenEvent& event);
    void refresh();
    void finish(const ReplyResult& result);
    void publish(const Entry& entry);

    EngineThread& engine_;
    ModelController& models_;
    Settings& settings_;
    ChatStore& store_;
    Indexer& indexer_;
    ChatTools tools_;
    CallRunner runner_{tools_};
    Gauges gauges_;
    TokenCounter counter_;
    std::deque<Entry> queue_;
    Turn turn_;
    QTimer refreshTimer_;
};

} // namespace parlor::app
