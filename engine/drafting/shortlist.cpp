#include "engine/drafting/shortlist.h"

#include "engine/base/arithmetic.h"
#include "engine/device/operands.h"

#include <algorithm>

namespace parlor {
namespace {

constexpr std::size_t groupTokens = LogitOptions::groupTokens;
constexpr std::size_t rememberedTokens = 2048;
constexpr std::size_t judgedTokens = 64;
constexpr std::size_t mostSurprises = judgedTokens / 4;

/// With fewer, the guesses that are lost cost more than the reading that is saved.
std::size_t commonestIn(std::size_t vocabulary) {
    return std::max<std::size_t>(20480, vocabulary / 6);
}

} // namespace

void Shortlist::follow(std::span<const Token> text) {
    isListed_.assign(divideUp(vocabulary_, groupTokens), false);
    std::fill_n(isListed_.begin(), std::min(isListed_.size(), commonestIn(vocabulary_) / groupTokens), true);
    text = text.last(std::min(text.size(), rememberedTokens));
    std::size_t surprises = 0;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const std::size_t group = static_cast<std::size_t>(text[index]) / groupTokens;
        if (group >= isListed_.size() || isListed_[group])
            continue;
        isListed_[group] = true;
        surprises += index + judgedTokens >= text.size() ? 1 : 0;
    }

    groups_.clear();
    for (std::size_t group = 0; group < isListed_.size() && surprises <= mostSurprises; ++group)
        if (isListed_[group])
            groups_.push_back(static_cast<Token>(group * groupTokens));
}

double Shortlist::typicalShare(std::size_t vocabulary) {
    constexpr std::size_t fromTheText = 100 * groupTokens;
    return std::min(1.0, static_cast<double>(commonestIn(vocabulary) + fromTheText) / static_cast<double>(vocabulary));
}

} // namespace parlor
