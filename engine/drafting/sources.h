#pragma once

#include "engine/drafting/draft_source.h"

namespace parlor {

class DraftModel;

/// Guesses that the text goes on as it did the last time that its latest tokens appeared.
class RepetitionSource final : public DraftSource {
public:
    void improve(const DraftRequest& request, Draft& draft) override;

private:
    HitRates byMatch_{{2, 3, 4, 6, 10, 20}, {0.15, 0.3, 0.42, 0.55, 0.7, 0.82, 0.92}};
};

/// Asks a small model, for as long as that saves more time than it takes.
class DraftModelSource final : public DraftSource {
public:
    explicit DraftModelSource(DraftModel& model) : model_(model) {}

    void improve(const DraftRequest& request, Draft& draft) override;

private:
    void review(std::span<const Token> text);
    std::vector<Token> ask(const DraftRequest& request);

    DraftModel& model_;
    HitRates byConfidence_{{0.25, 0.5, 0.75, 0.92}, {0.3, 0.45, 0.65, 0.8, 0.95}};
    bool hasGuessed_ = false;
    double cost_ = 0;      ///< Of the latest guesses.
    double credit_ = 3;    ///< The time that the model has saved of late.
    std::size_t rest_ = 8; ///< The tokens that it sits out, the next time that it is in debt.
    std::size_t resumesAt_ = 0;
};

} // namespace parlor
