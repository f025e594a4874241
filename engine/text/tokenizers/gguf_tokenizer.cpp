#include "engine/base/fail.h"
#include "engine/formats/checkpoint.h"
#include "engine/text/markers.h"
#include "engine/text/tokenizers/bert_steps.h"
#include "engine/text/tokenizers/character_map.h"
#include "engine/text/tokenizers/gguf_pre_tokenizers.h"
#include "engine/text/tokenizers/parts.h"
#include "engine/text/tokenizers/unicode.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace parlor {
namespace {

enum class GgufTokenType : std::int64_t { Normal = 1, Unknown, Control, UserDefined, Unused, Byte };

/// GGUF has room for three end tokens, and many files name only one.
constexpr auto endsOfTurn = std::to_array<std::string_view>(
    {"<|eot_id|>", "<|eom_id|>", "<|eot|>", "<|end_of_text|>", "<|endoftext|>", "<|im_end|>", "<|end|>", "<|return|>",
     "<|call|>", "<end_of_turn>", "<eos>", "<turn|>", "<|tool_response>", "<｜end▁of▁sentence｜>", "[|endofturn|]",
     "[EOT]", "[EOS]"});

/// Spellings that no ordinary token has, although some converters call them normal.
bool isAlwaysControl(std::string_view spelling) {
    const auto between = [&](std::string_view open, std::string_view close) {
        return spelling.size() > open.size() + close.size() + 1 && spelling.starts_with(open) &&
               spelling.ends_with(close);
    };
    return between("<|", "|>") || between("<｜", "｜>") || between("<", "_of_turn>");
}

class GgufTokenizerBuilder {
public:
    explicit GgufTokenizerBuilder(const Checkpoint& checkpoint)
        : checkpoint_(checkpoint), keys_(checkpoint.config), model_(keys_.get<std::string>("tokenizer.ggml.model")) {}

    TokenizerParts read() && {
        if (model_ == "gpt2")
            readByteLevel();
        else if (model_ == "llama" || model_ == "gemma4")
            readSentencePiece();
        else if (model_ == "bert")
            readWordPiece();
        else if (model_ == "t5")
            readUnigram();
        else
            fail("{} has a tokenizer of the kind \"{}\", which Parlor does not support.", keys_.source(), model_);
        for (const char* step : {"tokenizer.ggml.normalizer.lowercase", "tokenizer.ggml.normalizer.strip_accents"})
            if (model_ != "bert" && keys_.get(step, false))
                fail("{} has a tokenizer with \"{}\", which Parlor does not support.", keys_.source(), step);
        parts_.addsBos = keys_.get<bool>("tokenizer.ggml.add_bos_token", parts_.addsBos);
        readSpecialTokens();
        readFrame();
        return std::move(parts_);
    }

private:
    const std::vector<std::string_view>& list(std::string_view key) const {
        const auto found = checkpoint_.stringLists.find(key);
        if (found == checkpoint_.stringLists.end())
            fail("{} has no \"{}\", which the tokenizer needs.", keys_.source(), key);
        return found->second;
    }

    template <typename T>
    std::vector<T> perToken(std::string_view key, std::size_t count, T fallback) const {
        auto values = keys_.find<std::vector<T>>(key);
        if (values && values->size() < count)
            fail("{} is damaged: \"{}\" has {} values for {} tokens.", keys_.source(), key, values->size(), count);
        return values ? std::move(*values) : std::vector<T>(count, fallback);
    }

    std::optional<Token> named(std::string_view role, std::int64_t fallback = -1) const {
        const auto id = keys_.get<std::int64_t>(fmt::format("tokenizer.ggml.{}_token_id", role), fallback);
        return parts_.vocabulary.contains(id) ? std::optional(static_cast<Token>(id)) : std::nullopt;
    }

    void readByteLevel() {
        const auto name = keys_.get<std::string>("tokenizer.ggml.pre", "default");
        if (name == "default")
            fail(
                "{} does not name its pre-tokenizer (tokenizer.ggml.pre), so its text would be split wrongly. Download "
                "a newer conversion.",
                keys_.source());
        const GgufPreTokenizer* pre = ggufPreTokenizer(name);
        if (!pre)
            fail("{} needs the pre-tokenizer \"{}\", which Parlor does not support.", keys_.source(), name);
        if (keys_.get("tokenizer.ggml.normalizer.nfc", pre->nfc))
            parts_.normalizers.emplace_back([](std::string_view text) { return toNormalForm(text, NormalForm::Nfc); });
        for (const std::string_view pattern : pre->patterns)
            parts_.preTokenizers.push_back(splitting(Pattern::regex(pattern)));
        parts_.preTokenizers.push_back(spellingBytes());
        parts_.bpe.options.prefersWholeWords = pre->prefersWholeWords;
        parts_.addsBos = pre->addsBos;
        readTokens();
        if (pre->ranksById && !hasMerges())
            for (Token token = 0; parts_.vocabulary.contains(token); ++token)
                parts_.bpe.addMerge(token, Bpe::anySplit, static_cast<float>(token));
        else
            readMerges();
    }

    bool hasMerges() const {
        const auto found = checkpoint_.stringLists.find("tokenizer.ggml.merges");
        return found != checkpoint_.stringLists.end() && !found->second.empty();
    }

    SpacePrefix spacePrefix() const {
        if (!parts_.addsSpace)
            return SpacePrefix::Never;
        const auto scheme = keys_.get<std::string>("tokenizer.ggml.metaspace.prepend_scheme", "");
        return scheme == "first" ? SpacePrefix::First : scheme == "always" ? SpacePrefix::Always : SpacePrefix::Gguf;
    }

    void readSentencePiece() {
        parts_.addsSpace = keys_.get<bool>("tokenizer.ggml.add_space_prefix", model_ == "llama");
        parts_.addsBos = true;
        parts_.preTokenizers.push_back(markingSpaces(std::string(spaceMark), spacePrefix()));
        readTokens();
        parts_.bpe.options.byteFallback = true;
        parts_.bpe.options.unknown = named("unknown");
        parts_.bpe.options.fusesUnknown = true;
        if (model_ == "llama")
            readScores();
        else
            readMerges();
    }

    /// The converter puts a space's mark before the pieces that start a word, and takes "##" from the others.
    void readWordPiece() {
        const bool lowersCase = keys_.get("tokenizer.ggml.normalizer.lowercase", true);
        parts_.normalizers = {
            bertNormalizer({.stripsAccents = keys_.get("tokenizer.ggml.normalizer.strip_accents", lowersCase),
                            .lowersCase = lowersCase})};
        parts_.preTokenizers = {bertSplitting()};
        readTokens();
        parts_.cutWord = wordPieceCutter({std::string(spaceMark), "", requireUnknown("[UNK]")});
    }

    void readUnigram() {
        if (const auto numbers = keys_.find<std::vector<std::int64_t>>("tokenizer.ggml.precompiled_charsmap"))
            parts_.normalizers = {mappingCharacters(std::string(numbers->begin(), numbers->end()), keys_.source())};
        parts_.addsSpace = keys_.get("tokenizer.ggml.add_space_prefix", true);
        parts_.preTokenizers = {
            splittingAtSpaces(),
            markingSpaces(std::string(spaceMark), parts_.addsSpace ? SpacePrefix::Always : SpacePrefix::Never),
            splitting(Pattern::literal(spaceMark), SplitBehavior::MergedWithNext)};
        readTokens();
        const Vocabulary& vocabulary = parts_.vocabulary;
        parts_.cutWord = unigramCutter(vocabulary, perToken<double>("tokenizer.ggml.scores", vocabulary.size(), 0),
                                       requireUnknown("<unk>"));
    }

    Token requireUnknown(std::string_view usualSpelling) const {
        const auto token = named("unknown", parts_.vocabulary.find(usualSpelling).value_or(-1));
        if (!token)
            fail("{} is damaged: its tokenizer has no token for what is unknown.", keys_.source());
        return *token;
    }

    void readFrame() {
        // Converters have named the two ends of BERT's frame in several ways, and sometimes left the flags out.
        const bool isFramed = parts_.cutWord != nullptr;
        const auto usual = [&](const char* ofBert, const char* ofOthers) {
            return parts_.vocabulary.find(model_ == "bert" ? ofBert : ofOthers).value_or(-1);
        };
        const auto first = isFramed ? named("cls", usual("[CLS]", "<s>")) : parts_.bos;
        const auto last = isFramed ? named("seperator", usual("[SEP]", "</s>")) : parts_.eos;
        if (first && (isFramed || parts_.addsBos))
            parts_.frame.before = {*first};
        if (last && (isFramed || keys_.get("tokenizer.ggml.add_eos_token", false)))
            parts_.frame.after = {*last};
    }

    void readTokens() {
        const auto& spellings = list("tokenizer.ggml.tokens");
        const auto types = perToken<std::int64_t>("tokenizer.ggml.token_type", spellings.size(), 1);
        // GGUF drops the flag with which Phi-3's added tokens swallow the white space after them.
        stripsAfterMarkers_ = model_ == "llama" && keys_.get<std::string>("general.architecture", "") == "phi3";
        parts_.vocabulary.reserve(spellings.size());
        for (Token token = 0; token < std::ssize(spellings); ++token)
            readToken(token, spellings[token], static_cast<GgufTokenType>(types[token]));
    }

    void readToken(Token token, std::string_view spelling, GgufTokenType type) {
        Vocabulary& vocabulary = parts_.vocabulary;
        const bool byteLevel = model_ == "gpt2";
        if (type == GgufTokenType::Unused) {
            vocabulary.set(token, TokenKind::Unused, spelling, {});
        } else if (type == GgufTokenType::UserDefined && looksLikeMarker(spelling)) {
            reserve(token, TokenKind::Marker, spelling);
        } else if (type == GgufTokenType::Control || type == GgufTokenType::Unknown || isAlwaysControl(spelling)) {
            reserve(token, TokenKind::Control, spelling);
        } else if (const auto byte = byteLevel ? std::nullopt : spelledByte(spelling)) {
            vocabulary.set(token, TokenKind::Byte, spelling, {&*byte, 1});
        } else if (type == GgufTokenType::UserDefined) {
            const std::string text = byteLevel ? std::string(spelling) : replaceAll(spelling, spaceMark, " ");
            vocabulary.set(token, TokenKind::Text, spelling, text);
            parts_.rawTokens.add(text, {.token = token});
        } else {
            vocabulary.set(token, TokenKind::Text, spelling,
                           byteLevel ? fromByteAlphabet(spelling) : replaceAll(spelling, spaceMark, " "));
        }
    }

    void reserve(Token token, TokenKind kind, std::string_view spelling) {
        const bool strips =
            stripsAfterMarkers_ && spelling != "<unk>" && spelling != "<s>" && spelling != "<|endoftext|>";
        parts_.vocabulary.set(token, kind, spelling, spelling);
        parts_.rawTokens.add(spelling, {.token = token, .reserved = true, .stripsRight = strips});
    }

    void readMerges() {
        std::string joined;
        float rank = 0;
        for (const std::string_view merge : list("tokenizer.ggml.merges")) {
            const std::size_t space = merge.find(' ', 1);
            if (space == std::string_view::npos)
                fail("{} is damaged: one of its tokenizer's merges is not a pair.", keys_.source());
            joined.assign(merge).erase(space, 1);
            if (const auto token = parts_.vocabulary.find(joined))
                parts_.bpe.addMerge(*token, space, rank++);
        }
    }

    void readScores() {
        const auto scores = perToken<double>("tokenizer.ggml.scores", parts_.vocabulary.size(), 0);
        for (Token token = 0; parts_.vocabulary.contains(token); ++token)
            if (!std::isnan(scores[token]))
                parts_.bpe.addMerge(token, Bpe::anySplit, static_cast<float>(-scores[token]));
    }

    void readSpecialTokens() {
        const Vocabulary& vocabulary = parts_.vocabulary;
        parts_.bos = named("bos", model_ == "llama" ? 1 : -1);
        parts_.eos = named("eos", model_ == "llama" ? 2 : -1);
        for (const auto token : {parts_.bos, parts_.eos}) {
            const std::string spelling(vocabulary.spelling(token.value_or(-1)));
            if (token && (looksLikeMarker(spelling) || spelling == "<s>" || spelling == "</s>"))
                reserve(*token, TokenKind::Control, spelling);
        }

        for (const auto token : {parts_.eos, named("eot"), named("eom")})
            if (token)
                parts_.replyEnds.push_back(*token);
        // Ollama's files list them all.
        for (const std::int64_t id : keys_.get<std::vector<std::int64_t>>("tokenizer.ggml.eos_token_ids", {}))
            if (vocabulary.contains(id))
                parts_.replyEnds.push_back(static_cast<Token>(id));
        for (const std::string_view spelling : endsOfTurn)
            if (const auto token = vocabulary.find(spelling); token && vocabulary.kind(*token) != TokenKind::Text)
                parts_.replyEnds.push_back(*token);
        // GLM and Flint end their turn by opening the next one.
        if (vocabulary.find("[gMASK]") || keys_.get<std::string>("tokenizer.ggml.pre", "") == "flint")
            for (const char* spelling : {"<|user|>", "<|observation|>", "<|developer|>"})
                if (const auto token = vocabulary.find(spelling))
                    parts_.replyEnds.push_back(*token);
        // In gpt-oss, <|end|> closes one channel of a reply, and another follows.
        if (vocabulary.find("<|return|>") && vocabulary.find("<|call|>"))
            std::erase(parts_.replyEnds, vocabulary.find("<|end|>"));
    }

    const Checkpoint& checkpoint_;
    const Metadata& keys_;
    std::string model_;
    bool stripsAfterMarkers_ = false;
    TokenizerParts parts_;
};

} // namespace

TokenizerParts readGgufTokenizer(const Checkpoint& checkpoint) {
    return GgufTokenizerBuilder(checkpoint).read();
}

} // namespace parlor
