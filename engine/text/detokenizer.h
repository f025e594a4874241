#pragma once

#include "engine/text/tokenizer.h"

#include <string>

namespace parlor {

/// Turns a stream of tokens into text, holding back the bytes of a character until it is whole.
class Detokenizer {
public:
    /// `startsText` drops the space that a SentencePiece vocabulary puts before a text's first word.
    Detokenizer(Tokenizer tokenizer, bool startsText);

    /// The characters that this token completes: always valid UTF-8, and possibly none. Bytes that no later token
    /// could complete become U+FFFD, as in transformers.
    std::string push(Token token);

    bool isMidCharacter() const { return !pending_.empty(); }

    /// Ends the text. A character that was cut short is dropped, so nothing is left to return.
    std::string finish();

private:
    void pushByte(char byte, std::string& text);

    Tokenizer tokenizer_;
    bool dropsSpace_;
    std::string pending_;
};

} // namespace parlor
