#pragma once

#include <cstddef>
#include <vector>

namespace parlor {

/// Rotary position embedding, with its scaling already worked into the frequencies.
struct Rope {
    enum class Pairing {
        Halves,   ///< Dimension i turns with i + pairs.
        Adjacent, ///< Dimension 2i turns with 2i + 1.
        Quarters, ///< As Halves, within each half of the head.
    };
    /// In a picture, a pair may turn with a token's row or column as well as with its position.
    enum class Axis : char { None, Row, Column };

    std::vector<double> frequencies; ///< Radians a position, for each pair. Dimensions past the pairs do not turn.
    Pairing pairing = Pairing::Halves;
    double gain = 1; ///< On the turned dimensions (YaRN and LongRoPE).

    /// LongRoPE: every position of a sequence that is longer than `shortContext` uses these instead.
    std::vector<double> longFrequencies = {};
    std::size_t shortContext = 0;

    std::vector<Axis> axes = {}; ///< For each pair, or empty.

    const std::vector<double>& frequenciesFor(bool isLong) const {
        return isLong && !longFrequencies.empty() ? longFrequencies : frequencies;
    }
    bool operator==(const Rope&) const = default;
};

} // namespace parlor
