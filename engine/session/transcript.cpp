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

/// Where the newest text that fits in `room` tokens begins: with a message, unless that would leave half of it unused.
std::size_t startOfNewest(const ChatPrompt& prompt, std::size_t room) {
    const std::size_t earliest = prompt.tokens.size() - std::min(room, prompt.tokens.size());
    const auto found = std::ranges::lower_bound(prompt.messageStarts, earliest);
    return found != prompt.messageStarts.end() && *found - earliest <= room / 2 ? *found : earliest;
}

/// `tokens`, split as `held` is for as long as the two spell the same.
std::vector<Token> respell(std::span<const Token> held, std::span<const Token> tokens, const Tokenizer& tokenizer,
                           std::size_t exactTokens) {
    // Walks both in step. `agreed` is the last point where they have spelt the same and both are between tokens.
    std::array<std::span<const Token>, 2> rest{
        held, tokens.first(tokens.size() - std::clamp<std::size_t>(exactTokens, 1, tokens.size()))};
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
    std::vector<Token> respelt(held.data(), agreed[0].data());
    respelt.insert(respelt.end(), agreed[1].data(), tokens.data() + tokens.size());
    return respelt;
}

} // namespace

void Transcript::dropUnread() {
    tokens_.resize(std::max(cache_.length(), lostTokens_));
    std::erase_if(pictures_, [&](const PictureSpan& span) { return span.position >= tokens_.size(); });
    if (!pictures_.empty()) {
        PictureSpan& last = pictures_.back();
        last.rows.end = std::min(last.rows.end, last.rows.begin + tokens_.size() - last.position);
    }
}

void Transcript::clear() {
    cache_.rewind(0);
    lostTokens_ = 0;
    tokens_.clear();
    pictures_.clear();
    omitted_.clear();
}

void Transcript::loseCache() {
    lostTokens_ = cache_.length();
    cache_.rewind(0);
}

std::size_t Transcript::roomBeforeRereading() const {
    return tokens_.size() > longestShort_ ? SIZE_MAX : longestShort_ - tokens_.size();
}

void Transcript::rereadIfNeeded() {
    if (isLong_ == (tokens_.size() > longestShort_))
        return;
    isLong_ = !isLong_;
    cache_.rewind(0);
}

void Transcript::become(std::vector<Token> tokens, std::vector<PictureSpan> pictures) {
    omitted_.clear();
    replace(std::move(tokens), std::move(pictures));
}

void Transcript::becomeChat(const IllustratedPrompt& prompt, const Tokenizer& tokenizer, std::size_t exactTokens) {
    Plan plan = planChat(prompt, tokenizer, exactTokens, cache_.sinks());
    omitted_.assign(prompt.tokens.data() + plan.omitted.begin, prompt.tokens.data() + plan.omitted.end);
    replace(std::move(plan.tokens), std::move(plan.pictures));
}

Transcript::Plan Transcript::planChat(const IllustratedPrompt& prompt, const Tokenizer& tokenizer,
                                      std::size_t exactTokens, std::size_t sinks) const {
    const auto held = std::span(tokens_).first(cache_.survivesSinks(sinks) ? cache_.length() : 0);
    const auto planOf = [&](std::vector<Token> tokens, Interval gap) {
        std::vector<PictureSpan> pictures = placeSpans(prompt.pictures, gap, tokens, prompt.placeholder);
        const std::size_t unread = tokens.size() - reusable(held, tokens, pictures);
        return Plan{std::move(tokens), gap, unread, std::move(pictures)};
    };
    const std::span<const Token> whole = prompt.tokens;
    const std::size_t capacity = cache_.options().capacity;
    sinks = std::min(sinks, whole.size());
    const std::size_t newest = std::max(sinks, startOfNewest(prompt, capacity - sinks));

    // After an edit that shortens the chat, the gap may hide much that would fit. A little is not worth a second
    // reading.
    const bool staysOmitted = whole.size() > std::max(capacity, sinks + omitted_.size()) &&
                              sinks + omitted_.size() <= newest + capacity / 8 &&
                              std::ranges::equal(omitted_, whole.subspan(sinks, omitted_.size()));
    Interval gap{sinks, sinks + (staysOmitted ? omitted_.size() : 0)};
    Plan continued = planOf(respell(held, without(whole, gap), tokenizer, exactTokens), gap);
    if (continued.unread <= capacity)
        return continued;

    gap.end = newest;
    Plan rebuilt = planOf(without(whole, gap), gap);
    return rebuilt.unread < continued.unread ? std::move(rebuilt) : std::move(continued);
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
    outline.put(isLong_ ? 1 : 0);
    outline.put(pictures_.size());
    for (const PictureSpan& span : pictures_)
        for (const std::uint64_t number :
             {span.position, span.tile, span.tileRows, span.columns, span.rows.end, span.rows.begin})
            outline.put(number);
}

void Transcript::adopt(Outline& outline, std::size_t vocabulary) {
    tokens_ = outline.takeList<Token>(vocabulary);
    omitted_ = outline.takeList<Token>(vocabulary);
    isLong_ = outline.take(2) == 1;
    pictures_.resize(outline.take(outline.remaining()));
    for (PictureSpan& span : pictures_) {
        span.position = outline.take(INT32_MAX);
        span.tile = outline.take();
        span.tileRows = outline.take(INT32_MAX);
        span.columns = outline.take(span.tileRows + 1);
        span.rows.end = outline.take(span.tileRows + 1);
        span.rows.begin = outline.take(span.rows.end);
    }
    if (tokens_.size() != cache_.length())
        throw Error("The saved cache does not fit its tokens.");
}

std::size_t Transcript::reusable(std::span<const Token> held, std::span<const Token> tokens,
                                 std::span<const PictureSpan> pictures) const {
    if (isLong_ != (tokens.size() > longestShort_))
        return 0;
    const auto shared = std::ranges::mismatch(tokens.first(tokens.size() - 1), held).in2 - held.begin();
    return cache_.reachable(std::min(static_cast<std::size_t>(shared), firstDifference(pictures_, pictures)));
}

void Transcript::replace(std::vector<Token> tokens, std::vector<PictureSpan> pictures) {
    cache_.rewind(reusable(tokens_, tokens, pictures));
    lostTokens_ = 0;
    pictures_ = std::move(pictures);
    tokens_ = std::move(tokens);
    rereadIfNeeded();
}

} // namespace parlor
