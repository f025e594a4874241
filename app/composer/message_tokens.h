#pragma once

#include "app/message/chat_message.h"

#include <QCoro/QCoroTask>

namespace parlor::app {

class Chat;

struct MessageTokens {
    int systemPrompt = 0;
    int text = 0;
    Attachments files; ///< The message's, each with its count. One that is only searched counts as 0.
    bool estimated = false;

    int ofDocuments() const { return ofFiles(false); }
    int ofPictures() const { return ofFiles(true); }
    int ofFiles(bool pictures) const;
};

/// Counts a message and the chat's system prompt in the thread pool. The chat may go while it does.
QCoro::Task<MessageTokens> countTokens(Chat* chat, ChatMessage message);

} // namespace parlor::app
