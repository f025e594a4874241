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

} // namespace

ReplyText::ReplyText(const Tokenizer& tokenizer, const ChatPrompt* chat) : detokenizer_(tokenizer, chat != nullptr) {
    if (chat != nullptr)
        parser_.emplace(tokenizer, *chat);
}

bool ReplyText::add(Token token, Step& step) {
    const std::string text = detokenizer_.push(token);
    return write(parser_ ? parser_->push(token, text) : asAnswer(text), step);
}

void ReplyText::finish(Step& step) {
    const std::string text = detokenizer_.finish();
    write(parser_ ? parser_->finish(text) : asAnswer(text), step);
}

} // namespace parlor
