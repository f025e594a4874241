#pragma once

#include "engine/cpu/rows.h"

#include <array>

namespace parlor {

/// The delta rule for a chunk at once, as a few matrix products and one pass over the state. With γ(s, t) the decay
/// from token s to t, and S the state before the chunk:
///
///     δₜ      = βₜ (vₜ − γ(0, t) kₜᵀS − Σ s<t  γ(s, t) (kₜ·kₛ) δₛ)
///     resultₜ =          γ(0, t) qₜᵀS + Σ s≤t  γ(s, t) (qₜ·kₛ) δₛ
///     S       ←          γ(0, n) S    + Σ s    γ(s, n) kₛ δₛᵀ
class DeltaRule {
public:
    static constexpr std::size_t chunkTokens = 16;

    /// One head's tokens.
    struct Chunk {
        Rows keys;
        Rows queries;
        Rows values;
        std::array<float, chunkTokens> alphas = {};
        std::array<float, chunkTokens> betas = {};
    };

    /// The state is [keyWidth][stride].
    static std::size_t roomFor(std::size_t keyWidth, std::size_t stride);
    DeltaRule(const Kernels& kernels, std::size_t keyWidth, std::size_t valueWidth, std::size_t stride, float* room,
              std::byte* scratch);

    /// A chunk in the rule's own room, for the caller to fill.
    Chunk open(std::size_t tokens) const;

    /// `before` may be `after`. Returns the results.
    Rows advance(const Chunk& chunk, const float* before, float* after) const;

private:
    void multiply(const Rows& left, std::size_t rows, std::size_t depth, const float* right, std::size_t columns,
                  const Outputs& outputs) const;
    void scale(std::span<const float> values, float factor, float* to, bool accumulate = false) const;

    const Kernels& kernels_;
    std::byte* scratch_;
    Rows reads_;
    Rows overlaps_;
    Rows keyColumns_;
    Rows values_;
    Rows probes_; ///< The keys, then the queries.
};

} // namespace parlor
