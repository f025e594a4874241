#include "engine/base/fail.h"
#include "engine/formats/checkpoint.h"
#include "engine/text/markers.h"
#include "engine/text/tokenizers/bert_steps.h"
#include "engine/text/tokenizers/json_steps.h"
#include "engine/text/tokenizers/tokenizer_json.h"
#include "engine/text/tokenizers/unicode.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>

namespace parlor {
namespace {

namespace fs = std::filesystem;

fs::path tokenizerFile(const fs::path& folder) {
    std::error_code ignored;
    if (!fs::exists(folder / "tokenizer.json", ignored))
        fail("{} has no tokenizer.json. Download it from the model's page into this folder.", folder);
    return folder / "tokenizer.json";
}

bool hasStep(const std::vector<Metadata>& steps, std::string_view type) {
    return std::ranges::any_of(steps, [&](const Metadata& step) { return step.get<std::string>("type") == type; });
}

/// The model types for which transformers disregards tokenizer_class.
bool disregardsTokenizerClass(std::string_view modelType) {
    const auto families = {"granite", "ministral", "mistral", "mixtral", "olmo2", "olmo3", "phi3", "phimoe", "qwen"};
    return std::ranges::any_of(families, [&](std::string_view family) { return modelType.starts_with(family); });
}

/// Reads a Hugging Face folder's tokenizer as transformers' AutoTokenizer does.
class FolderTokenizerBuilder {
public:
    explicit FolderTokenizerBuilder(const Checkpoint& checkpoint)
        : checkpoint_(checkpoint), file_(tokenizerFile(checkpoint.path)),
          settings_(Metadata::read(checkpoint.path / "tokenizer_config.json")),
          preTokenizers_(stepsIn(file_.rest, "pre_tokenizer")),
          byteLevel_(hasStep(preTokenizers_, "ByteLevel") || hasStep(stepsIn(file_.rest, "decoder"), "ByteLevel")) {
        if (!settings_.has("added_tokens_decoder"))
            olderSettings_ = Metadata::read(checkpoint.path / "special_tokens_map.json");
    }

    TokenizerParts read() && {
        readModel();
        readSteps();
        readAddedTokens();
        readSpecialTokens();
        readReplyEnds();
        return std::move(parts_);
    }

private:
    std::string bytesOf(std::string_view spelling) const {
        return byteLevel_ ? fromByteAlphabet(spelling) : replaceAll(spelling, spaceMark, " ");
    }

    void readModel() {
        const Metadata model = file_.rest.child("model");
        // The oldest files do not name their kind.
        const auto type = model.get<std::string>("type", model.has("max_input_chars_per_word") ? "WordPiece"
                                                         : model.has("unk_id")                 ? "Unigram"
                                                                                               : "BPE");
        if (type != "BPE" && type != "WordPiece" && type != "Unigram")
            fail("{} has a tokenizer of the kind \"{}\", which Parlor does not support.", model.source(), type);
        if (type == "BPE")
            for (const std::string_view key : {"continuing_subword_prefix", "end_of_word_suffix"})
                if (!model.get<std::string>(key, "").empty())
                    fail("{} sets \"{}\", which Parlor does not support.", model.source(), key);
        if (file_.vocabulary.empty())
            fail("{} has no vocabulary.", model.source());

        readVocabulary();
        isWordPiece_ = type == "WordPiece";
        if (type == "BPE")
            readMerges(model);
        else
            parts_.cutWord = isWordPiece_ ? readWordPiece(model) : readUnigram(model);
    }

    void readVocabulary() {
        Vocabulary& vocabulary = parts_.vocabulary;
        vocabulary.reserve(file_.vocabulary.size());
        for (const auto& item : file_.vocabulary) {
            const std::string_view spelling = file_.spelling(item);
            if (const auto byte = byteLevel_ ? std::nullopt : spelledByte(spelling))
                vocabulary.set(item.number, TokenKind::Byte, spelling, {&*byte, 1});
            else
                vocabulary.set(item.number, TokenKind::Text, spelling, bytesOf(spelling));
        }
    }

    WordCutter readWordPiece(const Metadata& model) const {
        constexpr std::int64_t mostCharacters = 1000; // A word takes time with the square of its length.
        const auto unknown = parts_.vocabulary.find(model.get<std::string>("unk_token", "[UNK]"));
        const auto prefix = model.get<std::string>("continuing_subword_prefix", "##");
        if (!unknown)
            fail("{} is damaged: it has no token for unknown words.", model.source());
        limits::check(model.source(), prefix.size(), 16, "bytes in the prefix of a word's later pieces");
        const auto longest = model.get<std::int64_t>("max_input_chars_per_word", 100);
        return wordPieceCutter(
            {"", prefix, *unknown, static_cast<std::size_t>(std::clamp<std::int64_t>(longest, 0, mostCharacters))});
    }

    WordCutter readUnigram(const Metadata& model) {
        const auto unknown = model.get<std::int64_t>("unk_id", -1);
        if (model.get<bool>("byte_fallback", false))
            fail("{} has a Unigram tokenizer with \"byte_fallback\", which Parlor does not support.", model.source());
        if (!parts_.vocabulary.contains(unknown) || file_.scores.size() != file_.vocabulary.size())
            fail("{} is damaged: it lacks a token's score, or the token for unknown characters.", model.source());
        return unigramCutter(parts_.vocabulary, std::move(file_.scores), static_cast<Token>(unknown));
    }

    void readMerges(const Metadata& model) {
        const Vocabulary& vocabulary = parts_.vocabulary;
        float rank = 0;
        for (const auto& merge : file_.merges) {
            const auto token = vocabulary.find(file_.spelling(merge));
            if (!token)
                fail("{} is damaged: a merge makes \"{:.80}\", which is not in its vocabulary.", model.source(),
                     file_.spelling(merge));
            parts_.bpe.addMerge(*token, merge.number, rank++);
        }
        parts_.bpe.options = {.prefersWholeWords = model.get<bool>("ignore_merges", false),
                              .byteFallback = model.get<bool>("byte_fallback", false),
                              .unknown = vocabulary.find(model.get<std::string>("unk_token", "")),
                              .fusesUnknown = model.get<bool>("fuse_unk", false)};
    }

    /// For some of its classes, transformers keeps the file's vocabulary and replaces its steps.
    void readSteps() {
        const Metadata& config = checkpoint_.config;
        const std::string tokenizerClass =
            disregardsTokenizerClass(config.get<std::string>("model_type", ""))
                ? ""
                : settings_.get<std::string>("tokenizer_class", config.get<std::string>("tokenizer_class", ""));
        if (tokenizerClass.starts_with("LlamaTokenizer") && !byteLevel_) {
            useLlamaSteps();
        } else if (tokenizerClass.starts_with("GPT2Tokenizer") && byteLevel_ && !hasStep(preTokenizers_, "Split")) {
            // A file with a pattern of its own keeps it: GPT-2's would feed the model words that it never saw.
            useGpt2Steps();
        } else if (tokenizerClass.starts_with("BertTokenizer") && isWordPiece_) {
            useBertSteps();
        } else {
            for (const Metadata& step : stepsIn(file_.rest, "normalizer"))
                addNormalizer(step, parts_);
            if (tokenizerClass.starts_with("XLMRobertaTokenizer"))
                parts_.preTokenizers.push_back(splittingAtSpaces());
            for (const Metadata& step : preTokenizers_)
                addPreTokenizer(step, parts_);
        }
    }

    void useLlamaSteps() {
        parts_.addsSpace = settings_.get<bool>("add_prefix_space", true);
        const auto prefix = settings_.get<bool>("legacy", false) ? SpacePrefix::Always : SpacePrefix::First;
        parts_.preTokenizers = {markingSpaces(std::string(spaceMark), parts_.addsSpace ? prefix : SpacePrefix::Never)};
        parts_.bpe.options = {.byteFallback = true, .unknown = std::nullopt};
        parts_.bos = parts_.vocabulary.find("<s>");
        parts_.eos = parts_.vocabulary.find("</s>");
    }

    void useBertSteps() {
        const bool lowersCase = settings_.get<bool>("do_lower_case", true);
        parts_.normalizers = {bertNormalizer({.isolatesChinese = settings_.get<bool>("tokenize_chinese_chars", true),
                                              .stripsAccents = settings_.get<bool>("strip_accents", lowersCase),
                                              .lowersCase = lowersCase})};
        parts_.preTokenizers = {bertSplitting()};
    }

    void useGpt2Steps() {
        if (settings_.get<bool>("add_prefix_space", false))
            parts_.preTokenizers.push_back(markingSpaces(" ", SpacePrefix::Always));
        parts_.preTokenizers.push_back(splitting(Pattern::regex(gpt2Words)));
        parts_.preTokenizers.push_back(spellingBytes());
        parts_.bpe.options = {};
    }

    void readAddedTokens() {
        std::map<std::int64_t, Metadata> byId;
        for (const Metadata& entry : file_.addedTokens)
            byId.insert_or_assign(entry.get<std::int64_t>("id"), entry);
        const Metadata overrides = settings_.child("added_tokens_decoder");
        for (const std::string& key : overrides.keys()) {
            std::int64_t id = -1;
            std::from_chars(key.data(), key.data() + key.size(), id);
            byId.insert_or_assign(id, overrides.child(key));
        }
        for (const auto& [id, entry] : byId) {
            if (id < 0 || id >= Vocabulary::maxSize)
                fail("{} is damaged: an added token has the id {}.", entry.source(), id);
            addToken(static_cast<Token>(id), entry);
        }
    }

    void addToken(Token id, const Metadata& entry) {
        Vocabulary& vocabulary = parts_.vocabulary;
        const auto spelling = entry.get<std::string>("content");
        const bool special = entry.get<bool>("special", false);
        const auto existing = vocabulary.find(spelling);
        const AddedToken added{.token = existing.value_or(id),
                               .reserved = special || looksLikeMarker(spelling),
                               .stripsLeft = entry.get<bool>("lstrip", false),
                               .stripsRight = entry.get<bool>("rstrip", false),
                               .wholeWord = entry.get<bool>("single_word", false)};
        if (added.reserved)
            vocabulary.set(added.token, special ? TokenKind::Control : TokenKind::Marker, spelling, spelling);
        else if (!existing)
            vocabulary.set(id, TokenKind::Text, spelling, byteLevel_ ? spelling : bytesOf(spelling));

        // Only the text as it was written tells which of its bytes are literal.
        if (added.reserved || !entry.get<bool>("normalized", true))
            parts_.rawTokens.add(spelling, added);
        else
            parts_.normalizedTokens.add(normalize(parts_.normalizers, spelling), added);
    }

    /// The token that a setting such as "eos_token" names, as a string or as an object.
    std::optional<Token> named(std::string_view key) const {
        const Metadata& source = olderSettings_.has(key) ? olderSettings_ : settings_;
        if (!source.has(key))
            return std::nullopt;
        return parts_.vocabulary.find(source.json().find(key)->is_object()
                                          ? source.child(key).get<std::string>("content")
                                          : source.get<std::string>(key));
    }

    void readSpecialTokens() {
        Vocabulary& vocabulary = parts_.vocabulary;
        if (const auto token = named("bos_token"))
            parts_.bos = token;
        if (const auto token = named("eos_token"))
            parts_.eos = token;
        // Beside a tokenizer.json, transformers disregards add_bos_token.
        for (const Metadata& step : stepsIn(file_.rest, "post_processor")) {
            addPostProcessor(step, parts_);
            const auto layout = objectsIn(step, "single");
            if (!layout.empty() && layout.front().has("SpecialToken")) {
                parts_.addsBos = true;
                if (!parts_.bos)
                    parts_.bos = vocabulary.find(layout.front().child("SpecialToken").get<std::string>("id"));
            }
        }

        for (const auto token : {parts_.bos, parts_.eos, named("unk_token"), named("pad_token")}) {
            // Some models pad with an ordinary character, which text must still be able to make.
            if (token && vocabulary.kind(*token) == TokenKind::Text && vocabulary.spelling(*token).size() > 2) {
                vocabulary.setKind(*token, TokenKind::Control);
                parts_.rawTokens.add(vocabulary.spelling(*token), {.token = *token, .reserved = true});
            }
        }
    }

    void readReplyEnds() {
        if (parts_.eos)
            parts_.replyEnds.push_back(*parts_.eos);
        for (const Metadata& source : {checkpoint_.config, checkpoint_.config.child("text_config"),
                                       Metadata::read(checkpoint_.path / "generation_config.json")})
            for (const std::int64_t id : source.get<std::vector<std::int64_t>>("eos_token_id", {}))
                if (id >= 0 && id < Vocabulary::maxSize)
                    parts_.replyEnds.push_back(static_cast<Token>(id));
    }

    const Checkpoint& checkpoint_;
    TokenizerJson file_;
    Metadata settings_;
    Metadata olderSettings_;
    std::vector<Metadata> preTokenizers_;
    bool byteLevel_;
    bool isWordPiece_ = false;
    TokenizerParts parts_;
};

} // namespace

TokenizerParts readFolderTokenizer(const Checkpoint& checkpoint) {
    return FolderTokenizerBuilder(checkpoint).read();
}

} // namespace parlor
