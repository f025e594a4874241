#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace parlor {

struct RouterSpec {
    enum class Score { Softmax, Sigmoid };

    std::size_t experts = 0;
    std::size_t chosen = 0;
    Score score = Score::Softmax;
    bool hasChoiceBias = false; ///< It steers the choice, and leaves the weights alone.
    /// The experts form equal groups, and only the best few groups are chosen from.
    std::size_t groups = 1;
    std::size_t chosenGroups = 1;
    std::size_t groupLeaders = 1; ///< A group is as good as the sum of its best one or two scores.
    bool normalizes = true;       ///< The chosen experts' weights sum to `scale`.
    float scale = 1;
};

struct ExpertChoice {
    std::uint32_t expert;
    float weight;
};

/// Picks a token's experts, and their weights.
struct Router {
    RouterSpec spec;
    std::vector<float> choiceBias = {};
    std::vector<float> expertScales = {}; ///< Empty for none.

    std::size_t roomSize() const { return spec.experts + spec.groups; }

    /// `logits` become the scores.
    void choose(std::span<float> logits, std::span<float> room, std::span<ExpertChoice> choices) const;

private:
    void keepBestGroups(std::span<float> merits, std::span<float> groupMerits) const;
};

} // namespace parlor
