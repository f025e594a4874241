#include "engine/text/tokenizer.h"

#include "engine/base/fail.h"
#include "engine/formats/checkpoint.h"
#include "engine/text/tokenizers/parts.h"
#include "engine/text/tokenizers/unicode.h"

#include <algorithm>

namespace parlor {
namespace {

/// One text's way through the stages: added tokens, normalizers, added tokens again, pre-tokenizers and merges.
class Encoding {
public:
    explicit Encoding(const TokenizerParts& parts) : parts_(parts), bytesAtStage_(parts.preTokenizers.size() + 1) {}

    std::vector<Token> run(std::string_view text, const std::vector<bool>& literal) && {
        if (const std::size_t valid = validUtf8Size(text); valid < text.size())
            fail("The text is not valid UTF-8 (byte {} is 0x{:02X}). Save it as UTF-8.", valid + 1,
                 static_cast<unsigned char>(text[valid]));
        textBytes_ = text.size();
        parts_.rawTokens.split(text, literal, tokens_, [this](std::string_view between) {
            parts_.normalizedTokens.split(normalize(parts_.normalizers, between), {}, tokens_,
                                          [this](std::string_view piece) { preTokenize(piece, 0); });
        });
        return std::move(tokens_);
    }

private:
    void preTokenize(std::string_view piece, std::size_t stage) {
        checkGrowth(textBytes_, bytesAtStage_[stage] += piece.size());
        if (stage < parts_.preTokenizers.size())
            parts_.preTokenizers[stage](piece, tokens_.empty(),
                                        [this, stage](std::string_view part) { preTokenize(part, stage + 1); });
        else if (parts_.cutWord)
            parts_.cutWord(piece, parts_.vocabulary, tokens_);
        else
            parts_.bpe.encode(piece, parts_.vocabulary, scratch_, tokens_);
    }

    const TokenizerParts& parts_;
    std::size_t textBytes_ = 0;
    std::vector<std::size_t> bytesAtStage_;
    Bpe::Scratch scratch_;
    std::vector<Token> tokens_;
};

TokenizerParts readParts(const Checkpoint& checkpoint) {
    TokenizerParts parts =
        checkpoint.format == Checkpoint::Format::Gguf ? readGgufTokenizer(checkpoint) : readFolderTokenizer(checkpoint);
    // MiniCPM5's tags for tools are control tokens, yet they are also ordinary text, as in "<functional>".
    for (const char* tag : {"<function", "</function>", "<param", "</param>"})
        if (const auto token = parts.vocabulary.find(tag); token && parts.vocabulary.kind(*token) == TokenKind::Control)
            parts.vocabulary.setKind(*token, TokenKind::Marker);
    for (const Token token : parts.replyEnds)
        if (parts.vocabulary.kind(token) == TokenKind::Marker)
            parts.vocabulary.setKind(token, TokenKind::Control);
    std::ranges::sort(parts.replyEnds);
    return parts;
}

} // namespace

Tokenizer::Tokenizer(const Checkpoint& checkpoint)
    : parts_(std::make_shared<const TokenizerParts>(readParts(checkpoint))) {}

std::size_t Tokenizer::size() const {
    return parts_->vocabulary.size();
}

std::vector<Token> Tokenizer::encode(std::string_view text) const {
    return Encoding(*parts_).run(text, std::vector<bool>(text.size(), true));
}

std::vector<Token> Tokenizer::encode(const MarkedText& text) const {
    std::string whole;
    std::vector<bool> literal;
    for (const TextRun& run : text) {
        whole += run.text;
        literal.resize(whole.size(), run.literal);
    }
    return Encoding(*parts_).run(whole, literal);
}

std::string_view Tokenizer::bytes(Token token) const {
    return parts_->vocabulary.bytes(token);
}

std::string_view Tokenizer::spelling(Token token) const {
    return parts_->vocabulary.spelling(token);
}

std::optional<Token> Tokenizer::find(std::string_view spelling) const {
    return parts_->vocabulary.find(spelling);
}

std::optional<Token> Tokenizer::findStructural(std::string_view spelling) const {
    const auto token = find(spelling);
    return token && (isControl(*token) || isMarker(*token)) ? token : std::nullopt;
}

bool Tokenizer::isControl(Token token) const {
    return parts_->vocabulary.kind(token) == TokenKind::Control;
}

bool Tokenizer::isMarker(Token token) const {
    return parts_->vocabulary.kind(token) == TokenKind::Marker;
}

bool Tokenizer::endsReply(Token token) const {
    return std::ranges::binary_search(parts_->replyEnds, token);
}

std::optional<Token> Tokenizer::bos() const {
    return parts_->bos;
}

std::optional<Token> Tokenizer::eos() const {
    return parts_->eos;
}

bool Tokenizer::addsBos() const {
    return parts_->addsBos && parts_->bos;
}

const TokenFrame& Tokenizer::frame() const {
    return parts_->frame;
}

bool Tokenizer::addsSpace() const {
    return parts_->addsSpace;
}

} // namespace parlor
