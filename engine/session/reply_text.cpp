#include "engine/session/reply_text.h"

#include "engine/text/thinking_frame.h"
#include "engine/text/tools/toolbox.h"

namespace parlor {
namespace {

bool write(const ReplyDelta& delta, Step& step) {
    step.text += delta.answer;
    step.thinking += delta.thinking;
    step.toolCalls.insert(step.toolCalls.end(), delta.calls.begin(), delta.calls.end());
    return delta.ends;
}

ReplyDelta asAnswer(std::string text) {
    return {.thinking = {}, .answer = std::move(text)};
}

MarkedText spell(const Message& reply, const ThinkingFrame& frame, bool promptOpensThinking) {
    MarkedText text;
    if (!reply.thinking.empty() && !promptOpensThinking)
        text.push_back({frame.beforeThinking});
    text.push_back({reply.thinking, true});
    if (!reply.content.empty()) {
        if (promptOpensThinking || !reply.thinking.empty())
            text.push_back({frame.afterThinking});
        text.push_back({frame.beforeAnswer});
        text.push_back({reply.content, true});
    }
    std::erase_if(text, [](const TextRun& run) { return run.text.empty(); });
    return text;
}

} // namespace

ReplyText::ReplyText(const Tokenizer& tokenizer, const ChatPrompt* chat) : detokenizer_(tokenizer, chat != nullptr) {
    if (chat != nullptr)
        parser_.emplace(tokenizer, *chat);
    if (chat != nullptr && chat->toolbox) {
        calls_.emplace(tokenizer, chat->toolbox);
        needsCall_ = chat->toolbox->isRequired;
        if (chat->toolbox->syntax.isChannel)
            channelOpening_ = withTokensMarked(chat->toolbox->syntax.open, tokenizer);
    }
}

std::vector<Token> ReplyText::resume(const Tokenizer& tokenizer, const Message& reply) {
    const MarkedText text = spell(reply, thinkingFrameFor(tokenizer), parser_ && parser_->isThinking());
    if (text.empty())
        return {};
    std::vector<Token> tokens = tokenizer.encode(text);
    Step known;
    for (const Token token : tokens)
        add(token, known);
    // Text that could begin a marker or a call is held back, and the caller already has it.
    ReplyDelta held = parser_ ? parser_->finish() : ReplyDelta();
    if (calls_)
        calls_->finish(held, false);
    return tokens;
}

bool ReplyText::add(Token token, Step& step) {
    const bool isThought = parser_ && parser_->isThinking();
    thinkingTokens_ += isThought || (calls_ && calls_->isInThinking()) ? 1 : 0;
    const std::string text = detokenizer_.push(token);
    ReplyDelta delta = parser_ ? parser_->push(token, text) : asAnswer(text);
    if (calls_ && (!isThought || !parser_->isThinking() || !delta.answer.empty()))
        calls_->push(token, delta);
    return write(delta, step);
}

void ReplyText::takeWholeCalls(Step& step) {
    ReplyDelta delta;
    if (calls_)
        calls_->takeWholeCalls(delta);
    write(delta, step);
}

OpenCall ReplyText::openCall() const {
    if (const auto name = parser_ && !channelOpening_.empty() ? parser_->functionBeingNamed() : std::nullopt)
        return {channelOpening_ + std::string(*name)};
    return calls_ ? calls_->openCall() : OpenCall();
}

std::vector<Token> ReplyText::endOfThinking(const Tokenizer& tokenizer) const {
    const std::string close(parser_ ? parser_->awaitedClose() : "");
    if (close.empty() || detokenizer_.isMidCharacter() || (calls_ && calls_->mayBeCallingInThinking()))
        return {};
    const ThinkingFrame frame = thinkingFrameFor(tokenizer);
    const std::string usual = std::string(frame.afterThinking) + (needsCall_ ? "" : frame.beforeAnswer);
    // A template may use other markers than its vocabulary's family does.
    return tokenizer.encode(MarkedText{{usual.find(close) != std::string::npos ? usual : "\n" + close + "\n\n"}});
}

void ReplyText::finish(Step& step) {
    const std::string text = detokenizer_.finish();
    ReplyDelta delta = parser_ ? parser_->finish(text) : asAnswer(text);
    if (calls_)
        calls_->finish(delta, step.stop == StopReason::End);
    write(delta, step);
}

} // namespace parlor
