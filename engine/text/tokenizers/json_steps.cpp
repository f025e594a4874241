#include "engine/text/tokenizers/json_steps.h"

#include "engine/base/fail.h"
#include "engine/formats/limits.h"
#include "engine/text/tokenizers/bert_steps.h"
#include "engine/text/tokenizers/character_map.h"
#include "engine/text/tokenizers/tokenizer_json.h"
#include "engine/text/tokenizers/unicode.h"

#include <nlohmann/json.hpp>

namespace parlor {
namespace {

constexpr std::size_t maxSteps = 32;
constexpr std::size_t maxInsertedBytes = 16;

std::string insertedText(const Metadata& step, std::string_view key) {
    auto text = step.get<std::string>(key);
    limits::check(step.source(), text.size(), maxInsertedBytes, "bytes for a normalizer to insert");
    return text;
}

template <typename T>
T choose(const Metadata& step, std::string_view what, const std::string& name,
         std::initializer_list<std::pair<std::string_view, T>> choices) {
    for (const auto& [known, value] : choices)
        if (known == name)
            return value;
    fail("{} needs the {} \"{}\", which Parlor does not support.", step.source(), what, name);
}

Pattern patternOf(const Metadata& step) {
    const Metadata pattern = step.child("pattern");
    return pattern.has("String") ? Pattern::literal(pattern.get<std::string>("String"))
                                 : Pattern::regex(pattern.get<std::string>("Regex"));
}

SplitBehavior behaviorOf(const Metadata& step) {
    using enum SplitBehavior;
    return choose<SplitBehavior>(step, "split behaviour", step.get<std::string>("behavior", "Isolated"),
                                 {{"Isolated", Isolated},
                                  {"Removed", Removed},
                                  {"MergedWithPrevious", MergedWithPrevious},
                                  {"MergedWithNext", MergedWithNext},
                                  {"Contiguous", Contiguous}});
}

void addByteLevel(const Metadata& step, TokenizerParts& parts) {
    if (step.get<bool>("add_prefix_space", true))
        parts.preTokenizers.push_back(markingSpaces(" ", SpacePrefix::Always));
    if (step.get<bool>("use_regex", true))
        parts.preTokenizers.push_back(splitting(Pattern::regex(gpt2Words)));
    parts.preTokenizers.push_back(spellingBytes());
}

void addMetaspace(const Metadata& step, TokenizerParts& parts) {
    using enum SpacePrefix;
    const auto mark = choose<std::string_view>(step, "mark for spaces", step.get<std::string>("replacement"),
                                               {{spaceMark, spaceMark}});
    const auto scheme =
        step.get<std::string>("prepend_scheme", step.get<bool>("add_prefix_space", true) ? "always" : "never");
    const auto prefix =
        choose<SpacePrefix>(step, "prepend scheme", scheme, {{"never", Never}, {"first", First}, {"always", Always}});
    parts.addsSpace = parts.addsSpace || prefix != Never;
    parts.preTokenizers.push_back(markingSpaces(std::string(mark), prefix));
    if (step.get<bool>("split", true))
        parts.preTokenizers.push_back(splitting(Pattern::literal(mark), SplitBehavior::MergedWithNext));
}

void flatten(const Metadata& step, std::vector<Metadata>& steps) {
    if (step.get<std::string>("type") != "Sequence") {
        steps.push_back(step);
        limits::check(step.source(), steps.size(), maxSteps, "steps in a stage");
        return;
    }
    for (const std::string_view key : {"normalizers", "pretokenizers", "processors", "decoders"})
        for (const Metadata& inner : objectsIn(step, key))
            flatten(inner, steps);
}

} // namespace

std::vector<Metadata> stepsIn(const Metadata& file, std::string_view key) {
    std::vector<Metadata> steps;
    if (file.has(key))
        flatten(file.child(key), steps);
    return steps;
}

void addNormalizer(const Metadata& step, TokenizerParts& parts) {
    const auto type = step.get<std::string>("type");
    if (type == "Replace") {
        parts.normalizers.push_back(replacing(patternOf(step), insertedText(step, "content")));
    } else if (type == "Prepend") {
        const auto prefix = insertedText(step, "prepend");
        parts.addsSpace = parts.addsSpace || prefix == spaceMark;
        parts.normalizers.emplace_back(
            [prefix](std::string_view text) { return text.empty() ? "" : prefix + std::string(text); });
    } else if (type == "Strip") {
        parts.normalizers.emplace_back(
            [left = step.get<bool>("strip_left"), right = step.get<bool>("strip_right")](std::string_view text) {
                text = left ? withoutLeadingSpace(text) : text;
                return std::string(right ? withoutTrailingSpace(text) : text);
            });
    } else if (type == "BertNormalizer") {
        const bool lowersCase = step.get<bool>("lowercase", true);
        parts.normalizers.push_back(bertNormalizer({.cleans = step.get<bool>("clean_text", true),
                                                    .isolatesChinese = step.get<bool>("handle_chinese_chars", true),
                                                    .stripsAccents = step.get<bool>("strip_accents", lowersCase),
                                                    .lowersCase = lowersCase}));
    } else if (type == "Precompiled") {
        if (const auto letters = step.get<std::string>("precompiled_charsmap", ""); !letters.empty())
            parts.normalizers.push_back(mappingCharactersByBase64(letters, step.source()));
    } else {
        using enum NormalForm;
        const auto form =
            choose<NormalForm>(step, "normalizer", type, {{"NFC", Nfc}, {"NFD", Nfd}, {"NFKC", Nfkc}, {"NFKD", Nfkd}});
        parts.normalizers.emplace_back([form](std::string_view text) { return toNormalForm(text, form); });
    }
}

void addPostProcessor(const Metadata& step, TokenizerParts& parts) {
    const auto add = [&](std::vector<Token>& side, const std::string& spelling) {
        if (const auto token = parts.vocabulary.find(spelling))
            side.push_back(*token);
    };
    bool isAfterText = false;
    for (const Metadata& item : objectsIn(step, "single")) {
        isAfterText |= item.has("Sequence");
        if (item.has("SpecialToken"))
            add(isAfterText ? parts.frame.after : parts.frame.before,
                item.child("SpecialToken").get<std::string>("id"));
    }
    // BERT's and RoBERTa's own processors give each as a spelling and an id.
    for (const auto& [key, side] : {std::pair{"cls", &parts.frame.before}, {"sep", &parts.frame.after}})
        if (const auto pair = step.json().find(key); step.has(key) && !pair->empty() && pair->front().is_string())
            add(*side, pair->front().get<std::string>());
}

void addPreTokenizer(const Metadata& step, TokenizerParts& parts) {
    const auto type = step.get<std::string>("type");
    if (type == "ByteLevel")
        addByteLevel(step, parts);
    else if (type == "Metaspace")
        addMetaspace(step, parts);
    else if (type == "BertPreTokenizer")
        parts.preTokenizers.push_back(bertSplitting());
    else if (type == "WhitespaceSplit")
        parts.preTokenizers.push_back(splittingAtSpaces());
    else if (type == "Split")
        parts.preTokenizers.push_back(splitting(patternOf(step), behaviorOf(step), step.get<bool>("invert", false)));
    else if (type == "Punctuation")
        parts.preTokenizers.push_back(splitting(Pattern::regex(R"([\p{P}!-/:-@\[-`{-~])"), behaviorOf(step)));
    else if (type == "Digits")
        parts.preTokenizers.push_back(
            splitting(Pattern::regex(step.get<bool>("individual_digits", false) ? R"(\p{N})" : R"(\p{N}+)")));
    else
        fail("{} needs the pre-tokenizer \"{}\", which Parlor does not support.", step.source(), type);
}

} // namespace parlor
