#include "engine/decode/drafter.h"

#include "engine/decode/ngrams.h"

#include <algorithm>

namespace parlor {
namespace {

constexpr std::array<std::size_t, 6> longerMatches{2, 3, 4, 6, 10, 20};
constexpr std::array<float, 4> higherConfidences{0.25F, 0.5F, 0.75F, 0.92F};

/// A smaller gain than this is within the error of the estimates.
constexpr double leastSpeedUp = 1.08;
/// A repetition that promises this much is taken without asking the model.
constexpr double ampleSpeedUp = 1.6;
constexpr double mostModelCredit = 8;

std::size_t kindOf(const auto& thresholds, auto value) {
    return std::ranges::upper_bound(thresholds, value) - thresholds.begin();
}

} // namespace

Drafter::Drafter(DraftModel* model)
    : model_(model), byMatch_{{{0.15}, {0.3}, {0.42}, {0.55}, {0.7}, {0.82}, {0.92}}},
      byConfidence_{{{0.3}, {0.45}, {0.65}, {0.8}, {0.95}}} {}

std::vector<Token> Drafter::propose(const Request& request) {
    score(repeated_, request.text, byMatch_);
    reviewModel(request);

    const Plan plan = planRepetition(request);
    if (model_ != nullptr && plan.speedUp < ampleSpeedUp && request.most > 0 && request.text.size() >= modelResumesAt_)
        askModel(request);
    if (!modelled_.tokens.empty())
        return modelled_.tokens;
    return {repeated_.tokens.data(), repeated_.tokens.data() + plan.length};
}

void Drafter::score(const Attempt& attempt, std::span<const Token> text, std::span<HitRate> rates) {
    for (std::size_t index = 0; index < attempt.tokens.size() && attempt.start + index < text.size(); ++index) {
        const bool hit = attempt.tokens[index] == text[attempt.start + index];
        rates[attempt.kinds[index]].note(hit);
        if (!hit)
            return;
    }
}

/// A repetition is scored whether or not it is offered, so drafting that has backed off resumes at no cost.
Drafter::Plan Drafter::planRepetition(const Request& request) {
    Repetition repetition = findRepetition(request.text, request.most);
    repeated_ = {request.text.size(), std::move(repetition.sequel)};
    Plan best;
    double allRight = 1;
    double expectedTokens = 1;
    for (std::size_t length = 1; length <= repeated_.tokens.size(); ++length) {
        repeated_.kinds.push_back(kindOf(longerMatches, repetition.matched + length - 1));
        allRight *= byMatch_[repeated_.kinds.back()].rate;
        expectedTokens += allRight;
        const double speedUp = expectedTokens / (1 + request.costs.check * static_cast<double>(length));
        if (speedUp > std::max(best.speedUp, leastSpeedUp))
            best = {length, speedUp};
    }
    return best;
}

void Drafter::askModel(const Request& request) {
    if (!model_->follow(request.text, request.stop))
        return;
    const DraftCosts& costs = request.costs;
    modelled_.start = request.text.size();
    double allRight = 1;
    do {
        const double random = randomAt(request.seed, request.position + modelled_.tokens.size());
        const auto guess = model_->guess(request.sampling, random, request.stop);
        if (!guess)
            return;
        modelCost_ += costs.guess;
        const std::size_t kind = kindOf(higherConfidences, guess->probability);
        allRight *= byConfidence_[kind].rate;
        if (allRight < costs.check && !modelled_.tokens.empty())
            return;
        modelCost_ += costs.check;
        modelled_.tokens.push_back(guess->token);
        modelled_.kinds.push_back(kind);
        // The next guess is taken to be a middling one.
    } while (modelled_.tokens.size() < request.most && allRight * byConfidence_[2].rate > costs.guess + costs.check);
}

/// A model that costs more than it saves sits out for twice as long each time.
void Drafter::reviewModel(const Request& request) {
    if (modelled_.tokens.empty())
        return;
    score(modelled_, request.text, byConfidence_);
    const auto written = request.text.subspan(modelled_.start);
    const auto accepted = std::ranges::mismatch(written, modelled_.tokens).in1 - written.begin();
    modelCredit_ = std::min(modelCredit_ + static_cast<double>(accepted) - modelCost_, mostModelCredit);
    if (modelCredit_ < 0) {
        modelResumesAt_ = request.text.size() + modelRest_;
        modelRest_ *= 2;
        modelCredit_ = 1;
    }
    modelled_ = {};
    modelCost_ = 0;
}

} // namespace parlor
