#pragma once

#include <cstdint>
#include <optional>

namespace parlor {

/// How the next token is chosen. The steps apply in transformers' order: penalties, temperature, top-k, top-p, min-p.
struct Sampling {
    float temperature = 0.7F; ///< 0 is greedy.
    int topK = 40;            ///< 0 is off.
    float topP = 0.95F;       ///< 1 is off.
    float minP = 0.05F;       ///< 0 is off.
    float repeatPenalty = 1;  ///< 1 is off.
    int repeatLastN = 64;     ///< The latest tokens that the three penalties look at; -1 is all.
    float presencePenalty = 0;
    float frequencyPenalty = 0;
    std::optional<std::uint64_t> seed = std::nullopt; ///< Without one, each reply draws its own.

    bool operator==(const Sampling&) const = default;
};

} // namespace parlor
