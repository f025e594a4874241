#include "engine/decode/constraint.h"

#include "engine/base/fail.h"
#include "engine/text/tools/syntax.h"

namespace parlor {

Constraint::Constraint(Tokenizer tokenizer, const SortedVocabulary& vocabulary, ReplyGrammar grammar)
    : tokenizer_(std::move(tokenizer)), vocabulary_(vocabulary), grammar_(std::move(grammar)),
      matcher_(grammar_.grammar, grammar_.root) {}

Matcher::State Constraint::after(Token token) {
    const std::string_view bytes = tokenizer_.bytes(token);
    return bytes.empty() || tokenizer_.isMarker(token) ? matcher_.after(matcher_.start(), Grammar::symbolOf(token))
                                                       : matcher_.after(matcher_.start(), bytes);
}

Matcher::State Constraint::after(Matcher::State state, std::string_view markedText) {
    forEachRun(
        markedText, tokenizer_, [&](std::string_view bytes) { state = matcher_.after(state, bytes); },
        [&](Token token) { state = matcher_.after(state, Grammar::symbolOf(token)); });
    return state;
}

bool Constraint::advanceOver(std::string_view text) {
    const Matcher::State next = after(matcher_.start(), text);
    if (next != Matcher::dead)
        matcher_.moveTo(next);
    return next != Matcher::dead;
}

bool Constraint::allows(Token token) {
    return after(token) != Matcher::dead || (isComplete() && tokenizer_.endsReply(token));
}

std::span<float> Constraint::mask(std::span<const float> logits) {
    allowed_.clear();
    if (isComplete())
        allowed_ = vocabulary_.replyEnds();
    vocabulary_.findAllowed(matcher_, allowed_);
    constexpr float forbidden = -std::numeric_limits<float>::infinity();
    std::erase_if(allowed_, [&](Token token) { return token >= std::ssize(logits) || logits[token] == forbidden; });
    masked_.assign(logits.size(), forbidden);
    for (const Token token : allowed_)
        masked_[token] = logits[token];
    return allowed_.empty() ? std::span<float>() : masked_;
}

void Constraint::advance(Token token) {
    const Matcher::State next = after(token);
    if (next == Matcher::dead)
        fail("The reply has left the form that it must have.");
    matcher_.moveTo(next);
}

} // namespace parlor
