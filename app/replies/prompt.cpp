#include "app/replies/prompt.h"

#include "app/documents/excerpts/passages.h"
#include "app/documents/excerpts/pieces.h"

namespace parlor::app {
namespace {

ChatMessage lastQuestionIn(const QList<ChatMessage>& branch) {
    const auto found = std::find_if(branch.rbegin(), branch.rend(), std::mem_fn(&ChatMessage::isFromUser));
    return found != branch.rend() ? *found : ChatMessage();
}

bool asksForInstalments(const ChatMessage& question) {
    return largeDocumentsIn({question}).value(0).use == Attachment::Use::Instalments;
}

Message resultMessage(const ToolUse& call, bool sees) {
    Message message{
        .role = "tool", .content = call.resultForModel().toStdString(), .toolCallId = call.id.toStdString()};
    for (const PictureFile& picture : call.pictures)
        if (sees && !picture.size().isEmpty())
            message.pictures.push_back(picture.forModel(Detail::Standard));
        else
            message.content += "\n[A picture, which you cannot see]";
    return message;
}

/// The one place where parts become messages of the engine's. The excerpts of a reply are read with its question.
std::vector<Message> engineMessages(MessageRole role, const Parts& parts, bool sees) {
    if (role == MessageRole::User) {
        const Attachments documents = attachmentsIn(parts);
        if (sees && hasPictures(documents))
            return {messageWithPictures(documents, textIn(parts))};
        return {{"user", promptText(documents, textIn(parts)).toStdString()}};
    }
    std::vector<Message> messages;
    for (const Round& round : roundsIn(parts)) {
        Message& said =
            messages.emplace_back(Message{"assistant", round.text.toStdString(), round.thinking.toStdString()});
        for (const ToolUse& call : round.calls)
            said.toolCalls.push_back({call.name.toStdString(), call.arguments.toStdString(), call.id.toStdString()});
        for (const ToolUse& call : round.calls)
            messages.push_back(resultMessage(call, sees));
    }
    return messages;
}

} // namespace

Attachments largeDocumentsIn(const QList<ChatMessage>& branch) {
    Attachments documents;
    for (const ChatMessage& message : branch)
        for (const Attachment& attachment : message.attachments())
            if (attachment.isSearched())
                documents << attachment;
    return documents;
}

std::optional<SearchRequest> searchFor(const QList<ChatMessage>& branch, const QString& systemPrompt, int context,
                                       const CountTokens& count) {
    const ChatMessage question = lastQuestionIn(branch);
    if (asksForInstalments(question))
        return std::nullopt;
    const Room room{context, count(systemPrompt) + count(question.text())};
    return SearchRequest{.question = question.text(),
                         .tokens = room.forPassages(),
                         .count = count,
                         .documents = largeDocumentsIn(branch),
                         .bringsDocuments = !largeDocumentsIn({question}).isEmpty()};
}

Attachments unsearchedExcerpts(const QList<ChatMessage>& branch, const QString& systemPrompt, int context,
                               const CountTokens& count) {
    const ChatMessage question = lastQuestionIn(branch);
    const Room room{context, count(systemPrompt) + count(question.text())};
    const Attachments own = largeDocumentsIn({question});
    if (!asksForInstalments(question))
        return openingPassages(own, room.forPassages(), count);
    const ChatMessage before = branch.value(branch.size() - 2);
    return instalmentAfter(own, before.instalment() > 0 ? before.attachments().constFirst() : Attachment(),
                           room.forInstalment(), count);
}

int roomForResults(const QList<ChatMessage>& branch, const QString& opening, int context, const CountTokens& count) {
    const ChatMessage question = lastQuestionIn(branch);
    const ChatMessage& reply = branch.last();
    Room room{context,
              count(opening + promptText(reply.attachments(), question.text()) + reply.thinking() + reply.text())};
    for (const Attachment& file : question.attachments())
        room.taken += file.isSearched() ? 0 : file.tokens;
    for (const ToolUse& call : reply.calls())
        room.taken += count(call.arguments + call.result) + call.pictureTokens;
    return std::min(room.left() / 2, context / 3);
}

Prompt promptFor(const QList<ChatMessage>& branch, const QString& systemPrompt, bool sees) {
    Prompt prompt;
    const auto add = [&](MessageRole role, const Parts& parts, int row) {
        for (Message& message : engineMessages(role, parts, sees)) {
            prompt.messages.push_back(std::move(message));
            prompt.rows << row;
        }
    };
    if (!systemPrompt.trimmed().isEmpty()) {
        prompt.messages.push_back({"system", systemPrompt.toStdString()});
        prompt.rows << 0;
    }
    if (const ChatMessage& reply = branch.last(); reply.instalment() > 0) {
        ChatMessage question = lastQuestionIn(branch);
        question.setAttachments(reply.attachments());
        add(question.role, question.parts, 0);
        add(reply.role, reply.parts, 0);
        prompt.rows.clear();
        return prompt;
    }
    for (int row = 0; row < branch.size(); ++row) {
        const ChatMessage& message = branch[row];
        // Some templates demand that the roles alternate, so the replies to a document's instalments are joined.
        if (row > 0 && message.instalment() > 0 && !branch[row - 1].isFromUser()) {
            prompt.messages.back().content += "\n\n" + message.text().toStdString();
            continue;
        }
        // A question keeps the passages that its reply was given, so the next question only adds to the cache.
        const ChatMessage next = branch.value(row + 1);
        const bool getsPassages = message.isFromUser() && !next.isFromUser() && next.instalment() == 0;
        const Parts passages = getsPassages ? partsOf(next.attachments(), {}, {}) : Parts();
        add(message.role, message.parts + passages, row);
    }
    prompt.rows << static_cast<int>(branch.size());
    return prompt;
}

} // namespace parlor::app
