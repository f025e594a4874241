#include "engine/session/pair_frame.h"

#include "engine/base/fail.h"

#include <algorithm>

namespace parlor {

PairFrame::PairFrame(const Tokenizer& tokenizer, std::size_t longestPair, const std::filesystem::path& model) {
    const auto& [before, after] = tokenizer.frame();
    const auto endsWith = [&tokenizer](const char* spelling) {
        return tokenizer.find(spelling) == tokenizer.frame().after.front();
    };
    if (before.size() != 1 || after.size() != 1 || (!endsWith("[SEP]") && !endsWith("</s>")))
        fail("{} has a tokenizer that ends a text with neither [SEP] nor </s>, so Parlor cannot join a query to a "
             "document for it.",
             model);
    start_ = before.front();
    separator_ = after.front();
    isRoberta_ = endsWith("</s>");
    const std::size_t framing = isRoberta_ ? 4 : 3;
    if (longestPair < framing + 2)
        fail("{} reads only {} tokens, which leaves none for a query and a document.", model, longestPair);
    room_ = longestPair - framing;
}

TokenPair PairFrame::join(std::span<const Token> query, std::span<const Token> document) const {
    TokenPair pair{.tokens = {start_}, .isCut = query.size() + document.size() > room_};
    if (pair.isCut) {
        // As in transformers, an odd token of room goes to the longer one, or else to the document.
        std::span<const Token>& shorter = query.size() <= document.size() ? query : document;
        std::span<const Token>& longer = query.size() <= document.size() ? document : query;
        shorter = shorter.first(std::min(shorter.size(), room_ / 2));
        longer = longer.first(room_ - shorter.size());
    }
    std::vector<Token>& tokens = pair.tokens;
    tokens.insert(tokens.end(), query.begin(), query.end());
    tokens.insert(tokens.end(), isRoberta_ ? 2 : 1, separator_);
    const std::size_t documentStart = tokens.size();
    tokens.insert(tokens.end(), document.begin(), document.end());
    tokens.push_back(separator_);
    pair.ofFirstType = isRoberta_ ? tokens.size() : documentStart;
    return pair;
}

} // namespace parlor
