#include "engine/cpu/cpu_device.h"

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

void keepBestGroups(const RouterSpec& spec, std::span<float> merits, std::span<float> groupMerits) {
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

/// `scores` come as logits. `room` has a number for each expert and each group.
void chooseExperts(const Router& router, std::span<float> scores, std::span<float> room, std::span<float> choices) {
    const RouterSpec& spec = router.spec;
    if (spec.score == RouterSpec::Score::Softmax)
        softmax(scores);
    else
        std::ranges::transform(scores, scores.begin(), [](float logit) { return 1 / (1 + std::exp(-logit)); });

    const bool hasBias = !router.choiceBias.empty();
    const std::span<float> merits = room.first(spec.experts);
    for (std::size_t expert = 0; expert < spec.experts; ++expert)
        merits[expert] = scores[expert] + (hasBias ? floatsOf(router.choiceBias)[expert] : 0);
    // The bias only chooses, so a NaN in it would never reach the output and be reported.
    if (hasBias && std::ranges::any_of(merits, [](float merit) { return std::isnan(merit); }))
        std::ranges::fill(scores, NAN);
    if (spec.chosenGroups < spec.groups)
        keepBestGroups(spec, merits, room.subspan(spec.experts, spec.groups));

    const std::span<float> experts = choices.first(spec.chosen);
    float total = 1e-20F;
    for (float& expert : experts) {
        const auto best = static_cast<std::size_t>(std::ranges::max_element(merits) - merits.begin());
        merits[best] = excluded;
        expert = static_cast<float>(best);
        total += scores[best];
    }
    for (std::size_t index = 0; index < spec.chosen; ++index) {
        const auto expert = static_cast<std::size_t>(experts[index]);
        const float ownScale = router.expertScales.empty() ? 1 : floatsOf(router.expertScales)[expert];
        choices[spec.chosen + index] = scores[expert] * (spec.scale / (spec.normalizes ? total : 1) * ownScale);
    }
}

} // namespace

Tensor CpuDevice::route(const Router& router, const Tensor& logits) {
    const Tensor choices = makeTensor(logits.rows, 2 * router.spec.chosen);
    const Workspace::Scope scope(workspace_);
    const Rows rooms = workspace_.takeForWorkers(router.spec.experts + router.spec.groups);
    workspace_.forEachToken(logits.rows, [&](std::size_t token, std::size_t worker) {
        chooseExperts(router, rowsOf(logits)[token], rooms[worker], rowsOf(choices)[token]);
    });
    return choices;
}

} // namespace parlor
