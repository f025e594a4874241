#include "engine/decode/constraint.h"

#include "engine/base/fail.h"

namespace parlor {

Constraint::Constraint(Tokenizer tokenizer, ReplyGrammar grammar)
    : tokenizer_(std::move(tokenizer)), grammar_(std::move(grammar)), matcher_(grammar_.grammar, grammar_.root) {}

Matcher::State Constraint::after(Token token) {
    const std::string_view bytes = tokenizer_.bytes(token);
    return bytes.empty() || tokenizer_.isMarker(token) ? matcher_.after(matcher_.start(), Grammar::symbolOf(token))
                                                       : matcher_.after(matcher_.start(), bytes);
}

bool Constraint::allows(Token token) {
    return after(token) != Matcher::dead || (isComplete() && tokenizer_.endsReply(token));
}

std::span<float> Constraint::mask(std::span<const float> logits) {
    masked_.assign(logits.size(), -std::numeric_limits<float>::infinity());
    const bool mayEnd = isComplete();
    bool allowsAny = false;
    for (Token token = 0; token < std::ssize(logits); ++token) {
        if (after(token) != Matcher::dead || (mayEnd && tokenizer_.endsReply(token))) {
            masked_[token] = logits[token];
            allowsAny = true;
        }
    }
    return allowsAny ? masked_ : std::span<float>();
}

void Constraint::advance(Token token) {
    const Matcher::State next = after(token);
    if (next == Matcher::dead)
        fail("The reply has left the form that it must have.");
    matcher_.moveTo(next);
}

} // namespace parlor
