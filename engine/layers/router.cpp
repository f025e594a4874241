#include "engine/layers/router.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace parlor {
namespace {

constexpr float excluded = -std::numeric_limits<float>::infinity();

void softmax(std::span<float> values) {
    const float peak = std::ranges::max(values);
    float total = 0;
    for (float& value : values)
        total += value = std::exp(value - peak);
    for (float& value : values)
        value /= total;
}

} // namespace

void Router::choose(std::span<float> logits, std::span<float> room, std::span<ExpertChoice> choices) const {
    if (spec.score == RouterSpec::Score::Softmax)
        softmax(logits);
    else
        std::ranges::transform(logits, logits.begin(), [](float logit) { return 1 / (1 + std::exp(-logit)); });

    const std::span<float> merits = room.first(spec.experts);
    for (std::size_t expert = 0; expert < spec.experts; ++expert)
        merits[expert] = logits[expert] + (choiceBias.empty() ? 0 : choiceBias[expert]);
    // The bias only chooses, so a NaN in it would never reach the output and be reported.
    if (!choiceBias.empty() && std::ranges::any_of(merits, [](float merit) { return std::isnan(merit); }))
        std::ranges::fill(logits, NAN);
    if (spec.chosenGroups < spec.groups)
        keepBestGroups(merits, room.subspan(spec.experts, spec.groups));

    float total = 1e-20F;
    for (ExpertChoice& choice : choices) {
        const auto best = static_cast<std::uint32_t>(std::ranges::max_element(merits) - merits.begin());
        merits[best] = excluded;
        choice = {best, logits[best]};
        total += choice.weight;
    }
    for (ExpertChoice& choice : choices)
        choice.weight *=
            spec.scale / (spec.normalizes ? total : 1) * (expertScales.empty() ? 1 : expertScales[choice.expert]);
}

void Router::keepBestGroups(std::span<float> merits, std::span<float> groupMerits) const {
    const std::size_t size = spec.experts / spec.groups;
    for (std::size_t group = 0; group < spec.groups; ++group) {
        float best = excluded;
        float second = excluded;
        for (const float merit : merits.subspan(group * size, size)) {
            second = std::max(second, std::min(best, merit));
            best = std::max(best, merit);
        }
        groupMerits[group] = best + (spec.groupLeaders > 1 && size > 1 ? second : 0);
    }
    for (std::size_t left = spec.groups; left > spec.chosenGroups; --left) {
        const auto worst = static_cast<std::size_t>(std::ranges::min_element(groupMerits) - groupMerits.begin());
        groupMerits[worst] = -excluded;
        std::ranges::fill(merits.subspan(worst * size, size), excluded);
    }
}

} // namespace parlor
