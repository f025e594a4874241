#include "engine/text/model_tokenizer.h"

#include "engine/formats/checkpoint.h"
#include "engine/text/tokenizer.h"

namespace parlor {

ModelTokenizer::ModelTokenizer(const std::filesystem::path& model)
    : ModelTokenizer(Tokenizer(openCheckpoint(model, Contents::TextOnly))) {}

ModelTokenizer::ModelTokenizer(const Tokenizer& shared) : tokenizer_(std::make_shared<const Tokenizer>(shared)) {}

std::vector<Token> ModelTokenizer::tokenize(std::string_view text) const {
    return tokenizer_->encode(text);
}

std::vector<Token> ModelTokenizer::tokenizeFormatted(std::string_view text) const {
    return tokenizer_->encode(MarkedText{{std::string(text)}});
}

std::string ModelTokenizer::spell(std::span<const Token> tokens) const {
    std::string text;
    for (const Token token : tokens)
        text += isControl(token) ? tokenizer_->spelling(token) : tokenizer_->bytes(token);
    return text;
}

bool ModelTokenizer::isControl(Token token) const {
    return tokenizer_->isControl(token);
}

std::optional<Token> ModelTokenizer::startToken() const {
    return tokenizer_->bos();
}

std::optional<Token> ModelTokenizer::endToken() const {
    return tokenizer_->eos();
}

bool ModelTokenizer::addsStartToken() const {
    return tokenizer_->addsBos();
}

bool ModelTokenizer::addsSpace() const {
    return tokenizer_->addsSpace();
}

} // namespace parlor
