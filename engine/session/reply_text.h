#pragma once

#include "engine/session/session.h"
#include "engine/text/detokenizer.h"
#include "engine/text/tools/call_reader.h"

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
    /// Gives the whole calls that would otherwise wait for the reply's end.
    void takeWholeCalls(Step& step);

    OpenCall openCall() const;
    std::vector<ToolCall> pendingCalls() { return calls_ ? calls_->pendingCalls() : std::vector<ToolCall>(); }

    int thinkingTokens() const { return thinkingTokens_; }

    /// What the model would write to end its thinking and start the answer. Empty unless it could do so here.
    std::vector<Token> endOfThinking(const Tokenizer& tokenizer) const;

private:
    Detokenizer detokenizer_;
    std::optional<ReplyParser> parser_;
    std::optional<CallReader> calls_;
    std::string channelOpening_; ///< How a call starts, where a header names its tool.
    int thinkingTokens_ = 0;
    bool needsCall_ = false;
};

} // namespace parlor
