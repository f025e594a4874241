#pragma once

#include "engine/base/token.h"

#include <vector>

namespace parlor {

/// How the model itself rated the tokens at one position: before any penalty, temperature or filter.
struct Odds {
    struct Entry {
        Token token = 0;
        float logProbability = 0; ///< Natural.
    };

    Entry chosen;
    std::vector<Entry> likeliest; ///< Falling. The chosen token may be among them.
};

} // namespace parlor
