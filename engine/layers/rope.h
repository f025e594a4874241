#pragma once

#include "engine/cache/layer_cache.h"
#include "engine/layers/workspace.h"

#include <vector>

namespace parlor {

/// Rotary position embedding, with its scaling already worked into the frequencies.
struct Rope {
    enum class Pairing {
        Halves,   ///< Dimension i turns with i + pairs.
        Adjacent, ///< Dimension 2i turns with 2i + 1.
    };

    std::vector<double> frequencies; ///< Radians a position, for each pair. Dimensions past the pairs do not turn.
    Pairing pairing = Pairing::Halves;
    double gain = 1; ///< On the turned dimensions (YaRN and LongRoPE).

    /// LongRoPE: every position of a sequence that is longer than `shortContext` uses these instead.
    std::vector<double> longFrequencies = {};
    std::size_t shortContext = 0;

    bool operator==(const Rope&) const = default;
};

/// One RoPE's cosines and sines for the positions of a batch.
class Rotations {
public:
    Rotations(const Rope& rope, const CacheOptions& cache);

    /// `isLong` chooses LongRoPE's long frequencies.
    void prepare(Workspace& workspace, Interval positions, bool isLong);

    /// `position` is one of the batch, or the last below the cache's capacity, from which the sinks are seen.
    void rotate(std::size_t position, float* head) const;

private:
    void computeRow(std::size_t position, std::size_t row);

    Rope rope_;
    std::size_t lastPosition_; ///< Below the cache's capacity.
    bool isLong_ = false;
    Interval positions_;
    std::vector<float> table_; ///< Rows of cosines then sines. Row 0 is for the sinks.
};

} // namespace parlor
