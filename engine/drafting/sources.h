#pragma once

#include "engine/drafting/draft_source.h"

#include <string>

namespace parlor {

class Drafter;

/// Guesses that the text goes on as it did the last time that its latest tokens appeared.
class RepetitionSource final : public DraftSource {
public:
    void improve(const DraftRequest& request, Draft& draft) override;

private:
    HitRates byMatch_{{2, 3, 4, 6, 10, 20}, {0.15, 0.3, 0.42, 0.55, 0.7, 0.82, 0.92}, 12};
};

/// Asks a draft model or a prediction head, for as long as that saves more time than it takes.
class DrafterSource final : public DraftSource {
public:
    /// `chosenName` names a drafter that the user chose, in its errors. One without a name sits out after an error.
    DrafterSource(Drafter& drafter, std::string chosenName) : drafter_(drafter), chosenName_(std::move(chosenName)) {}

    void improve(const DraftRequest& request, Draft& draft) override;

private:
    void review(std::span<const Token> text);
    Draft ask(const DraftRequest& request);

    Drafter& drafter_;
    std::string chosenName_;
    HitRates byConfidence_{{0.5, 0.7, 0.85, 0.95}, {0.38, 0.62, 0.73, 0.85, 0.97}, 24};
    double gain_ = 1.3; ///< Tokens for each token's time, of late. A guess must beat this, and not plain decoding.
    bool hasGuessed_ = false;
    double cost_ = 0;      ///< Of the latest guesses.
    double credit_ = 3;    ///< The time that the model has saved of late.
    std::size_t rest_ = 8; ///< The tokens that it sits out, the next time that it is in debt.
    std::size_t resumesAt_ = 0;
};

} // namespace parlor
