#include "engine/decode/logit_rules.h"

#include "engine/base/fail.h"
#include "engine/formats/checkpoint.h"
#include "engine/text/tokenizer.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>

namespace parlor {
namespace {

using Json = nlohmann::json;

constexpr float forbidden = -std::numeric_limits<float>::infinity();

/// Without a file of their own, transformers takes these settings from config.json.
Metadata generationSettings(const Checkpoint& checkpoint) {
    const std::filesystem::path own = checkpoint.path / "generation_config.json";
    std::error_code unreadable;
    return std::filesystem::exists(own, unreadable) ? Metadata::read(own) : checkpoint.config;
}

/// An id that no token can have becomes -1.
std::vector<Token> tokensIn(const Metadata& settings, std::string_view key) {
    std::vector<Token> tokens;
    for (const std::int64_t id : settings.get<std::vector<std::int64_t>>(key, {}))
        tokens.push_back(std::in_range<Token>(id) ? static_cast<Token>(id) : -1);
    return tokens;
}

std::size_t countIn(const Metadata& settings, std::string_view key) {
    return static_cast<std::size_t>(std::max<std::int64_t>(settings.get<std::int64_t>(key, 0), 0));
}

/// Calls `read` with each item of a list, and with the function that makes tokens of a part of it.
template <typename Read>
void forEachItem(const Metadata& settings, const std::string& key, std::string_view form, const Read& read) {
    if (!settings.has(key))
        return;
    const auto sequenceOf = [&](const Json& ids) { return tokensIn({{{key, ids}}, settings.source()}, key); };
    const Json& items = settings.json()[key];
    const auto isRead = [&](const Json& item) { return item.is_array() && read(item, sequenceOf); };
    if (!items.is_array() || !std::all_of(items.begin(), items.end(), isRead))
        fail("In {}, \"{}\" is not a list such as {}.", settings.source(), key, form);
}

std::map<std::vector<Token>, float> sequenceBiases(const Metadata& settings) {
    std::map<std::vector<Token>, float> biases;
    forEachItem(settings, "sequence_bias", "[[[5, 7], -2.5]]", [&](const Json& item, const auto& sequenceOf) {
        if (item.size() != 2 || !item[1].is_number())
            return false;
        biases[sequenceOf(item[0])] = static_cast<float>(std::clamp(item[1].get<double>(), -1e30, 1e30));
        return true;
    });
    return biases;
}

std::vector<std::vector<Token>> badWords(const Metadata& settings) {
    std::vector<std::vector<Token>> words;
    forEachItem(settings, "bad_words_ids", "[[3], [5, 7]]", [&](const Json& item, const auto& sequenceOf) {
        words.push_back(sequenceOf(item));
        return true;
    });
    return words;
}

} // namespace

LogitRules::LogitRules(const Checkpoint& checkpoint, const Tokenizer* tokenizer) {
    const auto tryToRead = [&](const auto& read) {
        try {
            read();
        } catch (const Error& error) {
            notices_.push_back(std::string(error.what()) + " It is not applied.");
        }
    };
    if (checkpoint.format == Checkpoint::Format::Gguf) {
        tryToRead([&] { never_ = tokensIn(checkpoint.config, "tokenizer.ggml.suppress_tokens"); });
        return;
    }
    const Metadata settings = generationSettings(checkpoint);
    tryToRead([&] { never_ = tokensIn(settings, "suppress_tokens"); });
    tryToRead([&] { notFirst_ = tokensIn(settings, "begin_suppress_tokens"); });
    tryToRead([&] { unrepeatableLength_ = countIn(settings, "no_repeat_ngram_size"); });
    tryToRead([&] { shortestReply_ = countIn(settings, "min_new_tokens"); });
    tryToRead([&] { shortestSequence_ = settings.has("min_new_tokens") ? 0 : countIn(settings, "min_length"); });
    for (Token token = 0; tokenizer != nullptr && std::cmp_less(token, tokenizer->size()); ++token)
        if (tokenizer->endsReply(token))
            ends_.push_back(token);

    tryToRead([&] { biases_ = sequenceBiases(settings); });
    tryToRead([&] {
        // The end of a reply is never a bad word.
        for (std::vector<Token>& word : badWords(settings))
            if (word.size() != 1 || std::ranges::count(ends_, word[0]) == 0)
                biases_[std::move(word)] = forbidden;
    });
    biases_.erase(std::vector<Token>());
}

void LogitRules::apply(std::span<float> logits, std::span<const Token> history, std::size_t replyTokens) const {
    bool forbids = false;
    const auto add = [&](Token token, float bias) {
        if (token < 0 || token >= std::ssize(logits))
            return;
        logits[token] += bias;
        forbids |= bias == forbidden;
    };
    const auto forbid = [&](const std::vector<Token>& tokens) {
        for (const Token token : tokens)
            add(token, forbidden);
    };
    const auto addIfNext = [&](std::span<const Token> sequence, float bias) {
        const std::size_t lead = sequence.size() - 1;
        if (lead <= history.size() && std::ranges::equal(sequence.first(lead), history.last(lead)))
            add(sequence.back(), bias);
    };

    forbid(never_);
    if (replyTokens == 0)
        forbid(notFirst_);
    if (replyTokens < shortestReply_ || history.size() < shortestSequence_)
        forbid(ends_);
    for (const auto& [sequence, bias] : biases_)
        addIfNext(sequence, bias);
    for (std::size_t end = unrepeatableLength_; end > 0 && end <= history.size(); ++end)
        addIfNext(history.first(end).last(unrepeatableLength_), forbidden);

    if (forbids && std::ranges::all_of(logits, [](float logit) { return logit == forbidden; }))
        fail("The model's generation settings forbid every token with which the reply could go on.");
}

} // namespace parlor
