#include "app/replies/prompt.h"

#include "app/documents/excerpts/passages.h"
#include "app/documents/excerpts/pieces.h"

namespace parlor::app {
namespace {

ChatMessage lastQuestionIn(const QList<ChatMessage>& branch) {
    const auto found = std::find_if(branch.rbegin(), branch.rend(), std::mem_fn(&ChatMessage::fromUser));
    return found != branch.rend() ? *found : ChatMessage();
}

Message replyMessage(const ChatMessage& reply) {
    return {"assistant", reply.text.toStdString(), reply.thinking.toStdString()};
}

} // namespace

Attachments largeDocumentsIn(const QList<ChatMessage>& branch) {
    Attachments documents;
    for (const ChatMessage& message : branch)
        for (const Attachment& attachment : message.attachments)
            if (attachment.isSearched())
                documents << attachment;
    return documents;
}

Attachments chooseExcerpts(const QList<ChatMessage>& branch, const QString& systemPrompt, int context,
                           const CountTokens& count) {
    const ChatMessage question = lastQuestionIn(branch);
    const Room room{context, count(systemPrompt) + count(question.text)};
    const Attachments own = largeDocumentsIn({question});
    if (!own.isEmpty() && own.first().use == Attachment::Use::Parts) {
        const ChatMessage before = branch.value(branch.size() - 2);
        return partAfter(own, before.part() > 0 ? before.attachments.first() : Attachment(), room.forPart(), count);
    }
    const Attachments passages = bestPassages(largeDocumentsIn(branch), question.text, room.forPassages(), count);
    return passages.isEmpty() ? openingPassages(own, room.forPassages(), count) : passages;
}

Prompt promptFor(const QList<ChatMessage>& branch, const QString& systemPrompt) {
    Prompt prompt;
    if (!systemPrompt.trimmed().isEmpty()) {
        prompt.messages.push_back({"system", systemPrompt.toStdString()});
        prompt.rows << 0;
    }
    if (const ChatMessage& reply = branch.last(); reply.part() > 0) {
        prompt.messages.push_back({"user", promptText(reply.attachments, lastQuestionIn(branch).text).toStdString()});
        prompt.messages.push_back(replyMessage(reply));
        prompt.rows.clear();
        return prompt;
    }
    for (int row = 0; row < branch.size(); ++row) {
        const ChatMessage& message = branch[row];
        // Some templates demand that the roles alternate. So parts are joined.
        if (row > 0 && message.part() > 0 && !branch[row - 1].fromUser) {
            prompt.messages.back().content += "\n\n" + message.text.toStdString();
            continue;
        }
        prompt.rows << row;
        if (!message.fromUser) {
            prompt.messages.push_back(replyMessage(message));
            continue;
        }
        // A question keeps its passages, so the next one only adds to the cache.
        const ChatMessage reply = branch.value(row + 1);
        const Attachments passages = reply.fromUser || reply.part() > 0 ? Attachments() : reply.attachments;
        prompt.messages.push_back({"user", promptText(message.attachments + passages, message.text).toStdString()});
    }
    prompt.rows << static_cast<int>(branch.size());
    return prompt;
}

} // namespace parlor::app
