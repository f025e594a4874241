#pragma once

#include "engine/decode/grammar.h"
#include "engine/text/tools/syntax.h"

namespace parlor {

/// Rules for pieces of syntax, whose tags are their tokens where the vocabulary has them.
class TagRules {
public:
    using Rule = Grammar::Rule;

    TagRules(Grammar& grammar, const Tokenizer& tokenizer) : grammar_(grammar), tokenizer_(tokenizer) {}

    bool isToken(std::string_view start) const { return withTokensMarked(start, tokenizer_).starts_with(tokenStart); }

protected:
    Rule piece(std::string_view text) {
        std::vector<Rule> parts;
        forEachRun(
            withTokensMarked(text, tokenizer_), tokenizer_,
            [&](std::string_view bytes) { parts.push_back(grammar_.text(bytes)); },
            [&](Token token) { parts.push_back(grammar_.range(Grammar::symbolOf(token), Grammar::symbolOf(token))); });
        return grammar_.sequence(std::move(parts));
    }

    Rule byteBut(std::string_view excluded) {
        std::string others;
        for (int byte = 0; byte < Grammar::byteSymbols; ++byte)
            if (excluded.find(static_cast<char>(byte)) == std::string_view::npos)
                others += static_cast<char>(byte);
        return grammar_.oneOf(others);
    }

    Grammar& grammar_;
    const Tokenizer& tokenizer_;
};

} // namespace parlor
