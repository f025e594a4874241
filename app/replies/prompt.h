#pragma once

#include "app/documents/excerpts/token_counter.h"
#include "app/message/conversation.h"
#include "app/search/search_request.h"
#include "engine/text/message.h"

/// What the model is given for a reply. Each branch here ends with that reply.
namespace parlor::app {

/// How a context is shared out, in tokens.
struct Room {
    int context = 0;
    int taken = 0; ///< By the system prompt and the user's own words.

    /// The template needs a little for itself.
    int left() const { return context - std::min(context / 16, 64) - taken; }
    /// Two or three questions stay in the model's memory, and a large context does not make each slow.
    int forPassages() const { return std::clamp(left() / 3, 16, 1536); }
    /// A translation, which may be longer, fits beside it and within the usual reply limit.
    int forInstalment() const { return std::clamp(left() * 2 / 5, 16, 1280); }
};

/// Those of a branch's attachments that the model does not read whole.
Attachments largeDocumentsIn(const QList<ChatMessage>& branch);

/// For the branch's last question, among its own documents. Empty if the reply gets an instalment instead.
std::optional<SearchRequest> searchFor(const QList<ChatMessage>& branch, const QString& systemPrompt, int context,
                                       const CountTokens& count);

/// The next instalment or, for a search that has found nothing, the start of the question's documents. For any thread.
Attachments unsearchedExcerpts(const QList<ChatMessage>& branch, const QString& systemPrompt, int context,
                               const CountTokens& count);

/// The tokens for all the results of the reply's latest calls. They leave its question and its earlier rounds in the
/// context, with room for more. `opening` is the system prompt and the tools' text.
int roomForResults(const QList<ChatMessage>& branch, const QString& opening, int context, const CountTokens& count);

struct Prompt {
    /// The reply's last round is the last.
    std::vector<Message> messages;
    /// The branch's row for each, and then one past the last. Empty for an instalment, which is read without the chat.
    QList<int> rows;
};

/// A model that does not see is told the names of the pictures.
Prompt promptFor(const QList<ChatMessage>& branch, const QString& systemPrompt, bool sees);

} // namespace parlor::app
