#include "engine/decode/sorted_vocabulary.h"

#include <algorithm>
#include <utility>

namespace parlor {

SortedVocabulary::SortedVocabulary(const Tokenizer& tokenizer) {
    std::vector<std::pair<std::string_view, Token>> plain;
    for (Token token = 0; std::cmp_less(token, tokenizer.size()); ++token) {
        if (tokenizer.endsReply(token))
            replyEnds_.push_back(token);
        if (tokenizer.isControl(token) || tokenizer.isMarker(token))
            structural_.push_back(token);
        else if (!tokenizer.bytes(token).empty())
            plain.emplace_back(tokenizer.bytes(token), token);
    }
    std::ranges::sort(plain);

    std::string_view previous;
    for (const auto& [bytes, token] : plain) {
        const std::size_t shared = std::ranges::mismatch(bytes, previous).in1 - bytes.begin();
        rests_ += bytes.substr(shared);
        entries_.push_back({token, static_cast<std::uint32_t>(shared), static_cast<std::uint32_t>(rests_.size()), 0});
        longest_ = std::max(longest_, bytes.size());
        previous = bytes;
    }
    for (auto index = static_cast<std::uint32_t>(entries_.size()); index-- > 0;) {
        std::uint32_t& skip = entries_[index].skip = index + 1;
        while (skip < entries_.size() && entries_[skip].shared > entries_[index].shared)
            skip = entries_[skip].skip;
    }
}

void SortedVocabulary::findAllowed(Matcher& matcher, std::vector<Token>& allowed) const {
    for (const Token token : structural_)
        if (matcher.after(matcher.start(), Grammar::symbolOf(token)) != Matcher::dead)
            allowed.push_back(token);

    // After each number of the current entry's bytes, up to `alive` of them.
    std::vector<Matcher::State> states(longest_ + 2, matcher.start());
    std::size_t alive = 0;
    for (std::size_t index = 0; index < entries_.size();) {
        const Entry& entry = entries_[index];
        if (entry.shared > alive) {
            index = entry.skip;
            continue;
        }
        alive = entry.shared;
        std::size_t at = index > 0 ? entries_[index - 1].restEnd : 0;
        for (; at < entry.restEnd; ++at, ++alive)
            if (states[alive + 1] = matcher.afterByte(states[alive], rests_[at]); states[alive + 1] == Matcher::dead)
                break;
        if (at == entry.restEnd)
            allowed.push_back(entry.token);
        ++index;
    }
}

} // namespace parlor
