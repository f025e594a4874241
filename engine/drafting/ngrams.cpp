#include "engine/drafting/ngrams.h"

#include <algorithm>

namespace parlor {

Repetition findRepetition(std::span<const Token> text, std::size_t length) {
    // A scan of this many takes microseconds, so there is no index to keep in step with edits.
    constexpr std::size_t searched = 32768;
    text = text.last(std::min(text.size(), searched));

    Repetition best;
    std::size_t sequelStart = 0;
    for (std::size_t end = text.size(); end-- > 1 && best.matched < Repetition::longestMatch;) {
        const std::size_t most = std::min(end, Repetition::longestMatch);
        std::size_t matched = 0;
        while (matched < most && text[end - 1 - matched] == text[text.size() - 1 - matched])
            ++matched;
        if (matched > best.matched) {
            best.matched = matched;
            sequelStart = end;
        }
    }
    // A sequel that runs into the text's end goes round again.
    for (std::size_t index = 0; best.matched > 0 && index < length; ++index)
        best.sequel.push_back(text[sequelStart + index % (text.size() - sequelStart)]);
    return best;
}

} // namespace parlor
