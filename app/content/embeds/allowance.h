#pragma once

#include "app/content/block.h"

namespace parlor::app {

/// How much more a message may embed. A few characters can ask for a huge formula or for a table, and Qt Quick keeps
/// an image for each formula and a dozen items for each table.
struct Allowance {
    /// In square ems: enough for 2,000 displayed equations.
    double formulaArea = 100'000;
    int tables = 200;

    /// What is left after `block`, in which whatever is past the allowance is turned into text.
    Allowance spentOn(Block& block) const;
};

} // namespace parlor::app
