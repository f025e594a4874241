#pragma once

#include "engine/session/session.h"
#include "engine/text/detokenizer.h"
#include "engine/text/reply_parser.h"

namespace parlor {

/// Turns a reply's tokens into the text of its steps.
class ReplyText {
public:
    /// With a chat's prompt, the thinking is told from the answer; without, the tokens continue a text.
    ReplyText(const Tokenizer& tokenizer, const ChatPrompt* chat);

    /// Carries on from a chat's unfinished reply. Returns the tokens of what it has so far, to follow the prompt.
    std::vector<Token> resume(const Tokenizer& tokenizer, const Message& reply);

    /// Returns whether the text itself has ended the reply.
    bool add(Token token, Step& step);
    void finish(Step& step);

private:
    Detokenizer detokenizer_;
    std::optional<ReplyParser> parser_;
};

} // namespace parlor
