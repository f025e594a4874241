#include "engine/text/tokenizers/steps.h"

#include "engine/base/fail.h"
#include "engine/text/tokenizers/unicode.h"

namespace parlor {
namespace {

/// Calls visit(start, end, isMatch) for the matches and the gaps between them, in order.
template <typename Visit>
void forEachStretch(const Pattern& pattern, std::string_view text, Visit visit) {
    std::size_t done = 0;
    for (std::size_t from = 0; from < text.size();) {
        const auto match = pattern.find(text, from);
        if (!match)
            break;
        if (match->start > done)
            visit(done, match->start, false);
        visit(match->start, match->end, true);
        done = match->end;
        from = match->end + (match->start == match->end ? firstCharacter(text.substr(done)).size : 0);
    }
    if (done < text.size())
        visit(done, text.size(), false);
}

bool staysJoined(SplitBehavior behavior, bool previousMatches, bool matches) {
    switch (behavior) {
    case SplitBehavior::MergedWithPrevious:
        return matches && !previousMatches;
    case SplitBehavior::MergedWithNext:
        return previousMatches && !matches;
    case SplitBehavior::Contiguous:
        return previousMatches == matches;
    default:
        return false;
    }
}

} // namespace

void checkGrowth(std::size_t before, std::size_t after) {
    constexpr std::size_t most = 16; // NFKC's longest expansion is 11 times.
    if (after > most * before)
        fail("The tokenizer makes the text more than {} times as long, which is Parlor's limit.", most);
}

std::string normalize(std::span<const Normalizer> normalizers, std::string_view text) {
    std::string result(text);
    for (const Normalizer& normalizer : normalizers) {
        result = normalizer(result);
        checkGrowth(text.size(), result.size());
    }
    return result;
}

Normalizer replacing(Pattern pattern, std::string replacement) {
    return [pattern = std::move(pattern), replacement = std::move(replacement)](std::string_view text) {
        std::string result;
        forEachStretch(pattern, text, [&](std::size_t start, std::size_t end, bool isMatch) {
            result += isMatch ? replacement : text.substr(start, end - start);
        });
        return result;
    };
}

PreTokenizer splitting(Pattern pattern, SplitBehavior behavior, bool invert) {
    return [pattern = std::move(pattern), behavior, invert](std::string_view piece, bool, const TextSink& sink) {
        std::size_t partStart = 0;
        bool previousMatches = false;
        const auto cutAt = [&](std::size_t end) {
            if (end > partStart && !(behavior == SplitBehavior::Removed && previousMatches))
                sink(piece.substr(partStart, end - partStart));
            partStart = end;
        };
        forEachStretch(pattern, piece, [&](std::size_t start, std::size_t, bool isMatch) {
            const bool matches = isMatch != invert;
            if (!staysJoined(behavior, previousMatches, matches))
                cutAt(start);
            previousMatches = matches;
        });
        cutAt(piece.size());
    };
}

PreTokenizer splittingAtSpaces() {
    return splitting(Pattern::regex(R"(\s+)"), SplitBehavior::Removed);
}

PreTokenizer spellingBytes() {
    return [](std::string_view piece, bool, const TextSink& sink) { sink(toByteAlphabet(piece)); };
}

PreTokenizer markingSpaces(std::string mark, SpacePrefix prefix) {
    return [mark = std::move(mark), prefix](std::string_view piece, bool startsText, const TextSink& sink) {
        std::string marked = replaceAll(piece, " ", mark);
        const bool wanted = prefix != SpacePrefix::Never && (startsText || prefix != SpacePrefix::First);
        if (wanted && (!marked.starts_with(mark) || (startsText && prefix == SpacePrefix::Gguf)))
            marked.insert(0, mark);
        sink(marked);
    };
}

} // namespace parlor
