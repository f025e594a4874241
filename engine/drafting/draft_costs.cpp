#include "engine/drafting/draft_costs.h"

#include <algorithm>

namespace parlor {
namespace {

constexpr int rememberedPasses = 32;
/// Where the drafts' lengths vary less than this, the typical cost counts for more than the fitted one.
constexpr double tellingVariance = 0.25;
/// Anything longer than this many times what was expected says more of other programs than of drafts.
constexpr double longestSurprise = 2;

} // namespace

void DraftMeter::noteCheck(std::size_t drafted, double seconds) {
    const auto length = static_cast<double>(drafted);
    if (passes_ > 0)
        seconds = std::min(seconds, longestSurprise * tokenSeconds_ * (1 + measured_.check * length));
    passes_ = std::min(passes_ + 1, rememberedPasses);
    const double weight = 1.0 / passes_;
    const double moreDrafted = length - meanDrafted_;
    const double moreSeconds = seconds - meanSeconds_;
    meanDrafted_ += weight * moreDrafted;
    meanSeconds_ += weight * moreSeconds;
    variance_ = (1 - weight) * (variance_ + weight * moreDrafted * moreDrafted);
    covariance_ = (1 - weight) * (covariance_ + weight * moreDrafted * moreSeconds);

    tokenSeconds_ = meanSeconds_ / (1 + measured_.check * meanDrafted_);
    if (tokenSeconds_ <= 0)
        return;
    // The cap leaves the surest drafts worth trying, so an estimate from a busy moment is put right.
    measured_.check = std::clamp(
        (covariance_ / tokenSeconds_ + tellingVariance * typical_.check) / (variance_ + tellingVariance), 0.02, 0.75);
}

void DraftMeter::noteGuesses(std::size_t guesses, double seconds) {
    if (guesses == 0 || tokenSeconds_ <= 0)
        return;
    const double cost = seconds / tokenSeconds_ / static_cast<double>(guesses);
    measured_.guess += (std::min(cost, longestSurprise * measured_.guess) - measured_.guess) / 8;
}

} // namespace parlor
