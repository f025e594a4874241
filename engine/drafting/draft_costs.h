#pragma once

#include <cstddef>

namespace parlor {

/// In units of the time that decoding one token takes.
struct DraftCosts {
    double check = 0; ///< Of one more token in the main model's batch.
    double guess = 0; ///< Of one token from the draft model.
};

/// What drafts cost one model on this machine.
class DraftMeter {
public:
    explicit DraftMeter(const DraftCosts& typical = {}) : typical_(typical), measured_(typical) {}

    /// A batch's size changes its rounding, so a reply that must come out the same each time cannot go by the clock.
    const DraftCosts& costs(bool repeatable) const { return repeatable ? typical_ : measured_; }

    /// The time of one forward pass, over a token and its draft.
    void note(std::size_t drafted, double seconds);

private:
    DraftCosts typical_;
    DraftCosts measured_;
    double tokenSeconds_ = 0;
};

} // namespace parlor
