#include "engine/text/detokenizer.h"

#include "engine/text/tokenizers/unicode.h"

#include <utility>

namespace parlor {
namespace {

bool canBecomeCharacter(const std::string& start) {
    // The bytes allowed in any place are a range that includes the lowest or the highest continuation byte.
    return firstCharacter(start + "\x80\x80\x80").size > 0 || firstCharacter(start + "\xBF\xBF\xBF").size > 0;
}

} // namespace

Detokenizer::Detokenizer(Tokenizer tokenizer, bool startsText)
    : tokenizer_(std::move(tokenizer)), dropsSpace_(startsText && tokenizer_.addsSpace()) {}

std::string Detokenizer::push(Token token) {
    // A character that was cut short before a control token must not spoil the text after it, which may be JSON.
    if (tokenizer_.isControl(token))
        pending_.clear();
    std::string_view bytes = tokenizer_.bytes(token);
    if (!bytes.empty() && std::exchange(dropsSpace_, false) && bytes.starts_with(' '))
        bytes.remove_prefix(1);
    std::string text;
    for (const char byte : bytes)
        pushByte(byte, text);
    return text;
}

std::string Detokenizer::finish() {
    pending_.clear();
    return {};
}

void Detokenizer::pushByte(char byte, std::string& text) {
    pending_ += byte;
    if (firstCharacter(pending_).size > 0) {
        text += std::exchange(pending_, {});
    } else if (!canBecomeCharacter(pending_)) {
        text += "\uFFFD";
        if (std::exchange(pending_, {}).size() > 1)
            pushByte(byte, text);
    }
}

} // namespace parlor
