#include "engine/session/reply_text.h"

namespace parlor {
namespace {

bool write(const ReplyDelta& delta, Step& step) {
    step.text += delta.answer;
    step.thinking += delta.thinking;
    return delta.ends;
}

ReplyDelta asAnswer(std::string text) {
    return {.thinking = {}, .answer = std::move(text)};
}

/// What a family of models writes around its thinking, which ReplyParser drops.
struct Frame {
    std::string_view familyToken;
    const char* beforeThinking;
    const char* afterThinking;
    const char* beforeAnswer = "";
};

Frame frameFor(const Tokenizer& tokenizer) {
    static constexpr Frame frames[] = {
        {"<|channel|>", "<|channel|>analysis<|message|>", "<|end|><|start|>assistant", "<|channel|>final<|message|>"},
        {"<|channel>", "<|channel>thought\n", "<channel|>"},
        {"[THINK]", "[THINK]", "[/THINK]"},
        {"<|start_of_role|>", "<think>", "</think><response>"},
    };
    for (const Frame& frame : frames)
        if (tokenizer.find(frame.familyToken))
            return frame;
    return {{}, "<think>\n", "\n</think>\n\n"};
}

MarkedText spell(const Message& reply, const Frame& frame, bool promptOpensThinking) {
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
}

std::vector<Token> ReplyText::resume(const Tokenizer& tokenizer, const Message& reply) {
    const MarkedText text = spell(reply, frameFor(tokenizer), parser_ && parser_->isThinking());
    if (text.empty())
        return {};
    std::vector<Token> tokens = tokenizer.encode(text);
    Step known;
    for (const Token token : tokens)
        add(token, known);
    // Text that could begin a marker is held back, and the caller already has it.
    if (parser_)
        parser_->finish();
    return tokens;
}

bool ReplyText::add(Token token, Step& step) {
    thinkingTokens_ += parser_ && parser_->isThinking() ? 1 : 0;
    const std::string text = detokenizer_.push(token);
    return write(parser_ ? parser_->push(token, text) : asAnswer(text), step);
}

std::vector<Token> ReplyText::endOfThinking(const Tokenizer& tokenizer) const {
    const std::string close(parser_ ? parser_->awaitedClose() : "");
    if (close.empty() || detokenizer_.isMidCharacter())
        return {};
    const Frame frame = frameFor(tokenizer);
    const std::string usual = std::string(frame.afterThinking) + frame.beforeAnswer;
    // A template may use other markers than its vocabulary's family does.
    return tokenizer.encode(MarkedText{{usual.find(close) != std::string::npos ? usual : "\n" + close + "\n\n"}});
}

void ReplyText::finish(Step& step) {
    const std::string text = detokenizer_.finish();
    write(parser_ ? parser_->finish(text) : asAnswer(text), step);
}

} // namespace parlor
