#pragma once

#include "engine/decode/reply_grammar.h"
#include "engine/decode/sorted_vocabulary.h"

#include <span>

namespace parlor {

/// Keeps a reply within a grammar, a token at a time. Control tokens and markers count as themselves and never as their
/// spelling, and an end token is allowed once the grammar is complete.
class Constraint {
public:
    /// The vocabulary is the tokenizer's, and must outlive this.
    Constraint(Tokenizer tokenizer, const SortedVocabulary& vocabulary, ReplyGrammar grammar);
    Constraint(const Constraint&) = delete;
    Constraint& operator=(const Constraint&) = delete;

    bool allows(Token token);

    /// A copy of the logits in which the tokens that are not allowed have minus infinity; empty if none is allowed. It
    /// may look at the whole vocabulary, so try the token that the model wants first.
    std::span<float> mask(std::span<const float> logits);

    /// Throws an Error unless the token is allowed.
    void advance(Token token);

    bool isComplete() const { return matcher_.isComplete(matcher_.start()); }

    /// Likewise for a text whose tokens are marked, as withTokensMarked() does it.
    bool allowsText(std::string_view text) { return after(matcher_.start(), text) != Matcher::dead; }
    /// Returns false, and stays where it is, unless the text is allowed.
    bool advanceOver(std::string_view text);
    /// Whether the text, from its start, is a whole one of the grammar's.
    bool matches(std::string_view text) { return matcher_.isComplete(after(matcher_.beforeAnyText(), text)); }

    void restart() { matcher_.moveTo(matcher_.beforeAnyText()); }

private:
    Matcher::State after(Token token);
    Matcher::State after(Matcher::State state, std::string_view markedText);

    Tokenizer tokenizer_;
    const SortedVocabulary& vocabulary_;
    ReplyGrammar grammar_;
    Matcher matcher_;
    std::vector<Token> allowed_;
    std::vector<float> masked_;
};

} // namespace parlor
