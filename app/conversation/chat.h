#pragma once

#include "app/conversation/gauges.h"
#include "app/conversation/message_list.h"

#include <QCoro/QCoroTask>
#include <QTimer>

#include <set>

namespace parlor::app {

class EngineThread;
class ModelController;
class Settings;

/// The conversation in the window: sends the draft, and streams the reply into the list of messages.
class Chat : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(parlor::app::MessageList* messages READ messages CONSTANT)
    Q_PROPERTY(parlor::app::Gauges* gauges READ gauges CONSTANT)
    Q_PROPERTY(QString draft READ draft WRITE setDraft NOTIFY draftChanged)
    Q_PROPERTY(bool replying READ isReplying NOTIFY replyingChanged)
    Q_PROPERTY(int firstRemembered READ firstRemembered NOTIFY memoryChanged)
    Q_PROPERTY(QString problem READ problem WRITE setProblem NOTIFY problemChanged)

public:
    Chat(EngineThread& engine, ModelController& models, Settings& settings);
    ~Chat() override;

    /// Waits for a model that is loading. A message that cannot be sent goes back into the draft.
    Q_INVOKABLE void send();
    /// Ends the reply at once, without waiting for the engine.
    Q_INVOKABLE void stop();
    /// Adds to the last reply.
    Q_INVOKABLE void continueReply();
    Q_INVOKABLE void startNew();

    MessageList* messages() { return &messages_; }
    Gauges* gauges() { return &gauges_; }
    bool isReplying() const { return turn_ != nullptr; }

    /// The first row that the model still sees whole, which may be past the last. 0 while nothing is forgotten.
    int firstRemembered() const { return firstRemembered_; }

    QString draft() const { return draft_; }
    void setDraft(const QString& draft);
    QString problem() const { return problem_; }
    void setProblem(const QString& problem);

signals:
    void draftChanged();
    void replyingChanged();
    void memoryChanged();
    void problemChanged();

private:
    /// The reply under way.
    struct Turn {
        std::stop_source stop;
        RequestId id = 0;
        int limit = 0;
        bool continues = false;
        int systemMessages = 0;
        double earlierThinking = 0; ///< Seconds, before it was continued.
        TokenEvent unshown;         ///< The steps since the last refresh, merged.
    };

    QCoro::Task<> answer(std::stop_token stop);
    std::vector<Message> history() const;
    void receive(RequestId id, const TokenEvent& event);
    void refresh();
    void setFirstRemembered(int row);
    void finish(const ReplyResult& result);
    void takeBack(const QString& error);
    QString noteFor(const ReplyResult& result);

    EngineThread& engine_;
    ModelController& models_;
    Settings& settings_;
    MessageList messages_;
    Gauges gauges_;
    ChatOptions options_;
    std::set<std::string> noticesGiven_;
    std::unique_ptr<Turn> turn_;
    QTimer refreshTimer_;
    int firstRemembered_ = 0;
    QString draft_;
    QString problem_;
};

} // namespace parlor::app
