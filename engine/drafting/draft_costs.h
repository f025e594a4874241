#pragma once

#include <cstddef>

namespace parlor {

/// In units of the time that decoding one token takes.
struct DraftCosts {
    double check = 0; ///< Of one more token in the main model's batch.
    double guess = 0; ///< Of one token from the drafter.
};

/// What drafts cost one model on this machine.
class DraftMeter {
public:
    explicit DraftMeter(const DraftCosts& typical = {}) : typical_(typical), measured_(typical) {}

    /// A batch's size changes its rounding, so a reply that must come out the same each time cannot go by the clock.
    const DraftCosts& costs(bool repeatable) const { return repeatable ? typical_ : measured_; }

    /// The time of one forward pass, over a token and its draft.
    void noteCheck(std::size_t drafted, double seconds);
    void noteGuesses(std::size_t guesses, double seconds);

private:
    DraftCosts typical_;
    DraftCosts measured_;
    double tokenSeconds_ = 0;
    // A pass without a draft may be rare, so a line is fitted through the latest passes of all lengths.
    double meanDrafted_ = 0;
    double meanSeconds_ = 0;
    double variance_ = 0;
    double covariance_ = 0;
    int passes_ = 0;
};

} // namespace parlor
