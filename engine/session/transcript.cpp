#include "engine/session/transcript.h"

#include <algorithm>
#include <array>

namespace parlor {
namespace {

std::vector<Token> without(std::span<const Token> tokens, Interval gap) {
    std::vector<Token> rest(tokens.data(), tokens.data() + gap.begin);
    rest.insert(rest.end(), tokens.data() + gap.end, tokens.data() + tokens.size());
    return rest;
}

/// Where the newest messages that fit in `room` tokens begin; the last message is kept even if it does not fit.
std::size_t startOfNewest(const ChatPrompt& prompt, std::size_t room) {
    const auto fits = [&](std::size_t start) { return prompt.tokens.size() - start <= room; };
    const auto found = std::ranges::find_if(prompt.messageStarts, fits);
    if (found != prompt.messageStarts.end())
        return *found;
    return prompt.messageStarts.empty() ? 0 : prompt.messageStarts.back();
}

} // namespace

void Transcript::clear() {
    cache_.rewind(0);
    tokens_.clear();
    omitted_.clear();
}

void Transcript::become(std::vector<Token> tokens) {
    omitted_.clear();
    replace(std::move(tokens));
}

void Transcript::becomeChat(const ChatPrompt& prompt, const Tokenizer& tokenizer, std::size_t exactTokens) {
    const std::span<const Token> whole = prompt.tokens;
    const std::size_t capacity = cache_.options().capacity;
    const std::size_t sinks = std::min(cache_.sinks(), whole.size());

    const bool staysOmitted = whole.size() > std::max(capacity, sinks + omitted_.size()) &&
                              std::ranges::equal(omitted_, whole.subspan(sinks, omitted_.size()));
    Interval gap{sinks, sinks + (staysOmitted ? omitted_.size() : 0)};
    std::vector<Token> tokens = respell(without(whole, gap), tokenizer, exactTokens);

    if (tokens.size() - reusable(tokens) > capacity) {
        gap.end = std::max(sinks, startOfNewest(prompt, capacity - sinks));
        if (auto rebuilt = without(whole, gap); rebuilt.size() - reusable(rebuilt) < tokens.size() - reusable(tokens))
            tokens = std::move(rebuilt);
        else
            gap.end = sinks + (staysOmitted ? omitted_.size() : 0);
    }
    omitted_.assign(whole.data() + gap.begin, whole.data() + gap.end);
    replace(std::move(tokens));
}

std::optional<std::size_t> Transcript::remembered() const {
    const std::size_t capacity = cache_.options().capacity;
    if (tokens_.size() <= capacity && omitted_.empty())
        return std::nullopt;
    return std::min(tokens_.size(), capacity) - cache_.sinks();
}

std::size_t Transcript::forgotten() const {
    return omitted_.size() + tokens_.size() - std::min(tokens_.size(), cache_.options().capacity);
}

void Transcript::describe(Outline& outline) const {
    outline.putList(std::span(tokens_).first(cache_.length()));
    outline.putList(omitted_);
}

void Transcript::adopt(Outline& outline, std::size_t vocabulary) {
    tokens_ = outline.takeList<Token>(vocabulary);
    omitted_ = outline.takeList<Token>(vocabulary);
    if (tokens_.size() != cache_.length())
        throw Error("The saved cache does not fit its tokens.");
}

std::size_t Transcript::reusable(std::span<const Token> tokens) const {
    const auto shared = std::ranges::mismatch(tokens.first(tokens.size() - 1), tokens_).in2 - tokens_.begin();
    return cache_.reachable(static_cast<std::size_t>(shared));
}

std::vector<Token> Transcript::respell(std::span<const Token> tokens, const Tokenizer& tokenizer,
                                       std::size_t exactTokens) const {
    // Walks both in step. `agreed` is the last point where they have spelt the same and both are between tokens.
    std::array<std::span<const Token>, 2> rest{
        std::span(tokens_).first(cache_.length()),
        tokens.first(tokens.size() - std::clamp<std::size_t>(exactTokens, 1, tokens.size()))};
    std::array<std::string_view, 2> unmatched;
    auto agreed = rest;
    const auto isPlain = [&](Token token) { return !tokenizer.bytes(token).empty() && !tokenizer.isMarker(token); };
    while (true) {
        if (unmatched[0].empty() && unmatched[1].empty()) {
            const auto same = std::ranges::mismatch(rest[0], rest[1]);
            agreed = rest = {std::span(same.in1, rest[0].end()), std::span(same.in2, rest[1].end())};
        }
        const std::size_t side = unmatched[0].empty() ? 0 : 1;
        if (!unmatched[side].empty() || rest[side].empty() || !isPlain(rest[side].front()))
            break;
        unmatched[side] = tokenizer.bytes(rest[side].front());
        rest[side] = rest[side].subspan(1);
        const auto same = std::ranges::mismatch(unmatched[0], unmatched[1]);
        unmatched = {std::string_view(same.in1, unmatched[0].end()), std::string_view(same.in2, unmatched[1].end())};
    }
    std::vector<Token> respelt(tokens_.data(), agreed[0].data());
    respelt.insert(respelt.end(), agreed[1].data(), tokens.data() + tokens.size());
    return respelt;
}

void Transcript::replace(std::vector<Token> tokens) {
    cache_.rewind(reusable(tokens));
    tokens_ = std::move(tokens);
}

} // namespace parlor
