#pragma once

#include "app/message/conversation.h"

#include <QObject>

namespace parlor::app {

class ChatStore;
class EngineThread;
class ReplyQueue;
class Settings;

/// Has the model name a chat after one of its first replies, unless the user has.
class TitleWriter : public QObject {
    Q_OBJECT

public:
    TitleWriter(ReplyQueue& replies, EngineThread& engine, Settings& settings, ChatStore& store);

private:
    struct Wish {
        QString firstLine;
        QString subject; ///< The title must have a word of it.
    };

    void ask(const Conversation& chat, MessageId reply);
    void take(ChatId chat, const QString& line);

    ReplyQueue& replies_;
    EngineThread& engine_;
    Settings& settings_;
    ChatStore& store_;
    QHash<ChatId, Wish> wishes_;
};

/// The title in a line that a model wrote. Empty if it is too long, or has no word of its subject.
QString titleIn(const QString& line, const QString& subject);

} // namespace parlor::app
