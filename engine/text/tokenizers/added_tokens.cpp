#include "engine/text/tokenizers/added_tokens.h"

#include "engine/formats/limits.h"
#include "engine/text/tokenizers/unicode.h"

#include <algorithm>
#include <utility>

namespace parlor {
namespace {

bool isWholeWord(std::string_view text, std::size_t start, std::size_t end) {
    return !isWordCharacter(lastCharacter(text.substr(0, start)).code) &&
           !isWordCharacter(firstCharacter(text.substr(end)).code);
}

} // namespace

void AddedTokens::add(std::string_view spelling, AddedToken token) {
    // Part of a character would cut the text around it into invalid pieces.
    if (spelling.empty() || validUtf8Size(spelling) < spelling.size())
        return;
    bySpelling_.insert_or_assign(std::string(spelling), token);
    limits::check("The tokenizer", bySpelling_.size(), limits::addedTokens, "added tokens");
    firstBytes_.set(static_cast<unsigned char>(spelling.front()));
}

void AddedTokens::split(std::string_view text, const std::vector<bool>& literal, std::vector<Token>& tokens,
                        const TextSink& sink) const {
    std::size_t done = 0;
    for (std::size_t at = 0; at < text.size();) {
        const auto* found = firstBytes_[static_cast<unsigned char>(text[at])] ? longestAt(text, at, literal) : nullptr;
        if (!found) {
            ++at;
            continue;
        }
        const auto& [spelling, added] = *found;
        std::string_view before = text.substr(done, std::max(at, done) - done);
        const std::size_t start = std::exchange(at, at + spelling.size());
        if (added.wholeWord && !isWholeWord(text, start, at))
            continue;
        if (added.stripsLeft)
            before = withoutTrailingSpace(before);
        if (!before.empty())
            sink(before);
        tokens.push_back(added.token);
        // As in the reference, stripped white space is still searched for tokens.
        done = added.stripsRight ? text.size() - withoutLeadingSpace(text.substr(std::max(at, done))).size() : at;
    }
    if (done < text.size())
        sink(text.substr(done));
}

const AddedTokens::Map::value_type* AddedTokens::longestAt(std::string_view text, std::size_t start,
                                                           const std::vector<bool>& literal) const {
    // The last spelling that sorts no later than the text is its longest prefix, or shares one with it.
    for (std::string_view rest = text.substr(start); !rest.empty();) {
        const auto after = bySpelling_.upper_bound(rest);
        if (after == bySpelling_.begin())
            break;
        const auto& entry = *std::prev(after);
        const std::size_t shared = std::ranges::mismatch(rest, entry.first).in1 - rest.begin();
        if (shared < entry.first.size()) {
            rest = rest.substr(0, shared);
        } else if (entry.second.reserved &&
                   std::count(literal.begin() + start, literal.begin() + start + shared, true) > 0) {
            rest = rest.substr(0, shared - 1);
        } else {
            return &entry;
        }
    }
    return nullptr;
}

} // namespace parlor
