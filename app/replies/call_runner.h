#pragma once

#include "app/message/conversation.h"
#include "app/replies/chat_tools.h"
#include "engine/session/eyesight.h"

#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// Runs the open calls of a reply in their order, each only with the user's consent if it needs any.
class CallRunner : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Only its enum is used")

public:
    enum Consent { Deny, Once, Always };
    Q_ENUM(Consent)

    struct Job {
        std::shared_ptr<Conversation> chat;
        MessageId reply = 0;
        QList<Tool> tools; ///< Those that the model was shown.
        /// Its `tokens` are the room for each result, and its stop token ends the job. The owner requests that stop
        /// before it destroys this object.
        SearchRequest search;
        std::optional<Eyesight> eyesight;
    };

    explicit CallRunner(ChatTools& tools) : tools_(tools) {}

    QCoro::Task<> run(Job job);
    /// Does nothing unless that call is the one that is asking.
    void answer(const Job& job, int call, Consent consent);
    /// For a job that was stopped while it asked.
    void wake() { emit woken(); }

signals:
    void callChanged(parlor::app::MessageId reply);
    void woken();

private:
    ChatTools& tools_;
};

} // namespace parlor::app
