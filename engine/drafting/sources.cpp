#include "engine/drafting/sources.h"

#include "engine/drafting/draft_model.h"
#include "engine/drafting/ngrams.h"

namespace parlor {
namespace {

/// A smaller gain than this is within the error of the estimates.
constexpr double leastSpeedUp = 1.08;
/// A draft that promises this much is taken without asking a model.
constexpr double ampleSpeedUp = 1.6;
constexpr double mostCredit = 8;
constexpr double middlingConfidence = 0.6;

} // namespace

/// A repetition is scored whether or not it is offered, so drafting that has backed off resumes at no cost.
void RepetitionSource::improve(const DraftRequest& request, Draft& draft) {
    byMatch_.score(request.text);
    const Repetition repetition = findRepetition(request.text, request.most);
    double allRight = 1;
    double expectedTokens = 1;
    for (std::size_t length = 1; length <= repetition.sequel.size(); ++length) {
        const auto matched = static_cast<double>(repetition.matched + length - 1);
        byMatch_.expect(repetition.sequel[length - 1], matched);
        allRight *= byMatch_.rateAt(matched);
        expectedTokens += allRight;
        const double speedUp = expectedTokens / (1 + request.costs.check * static_cast<double>(length));
        if (speedUp > std::max(draft.speedUp, leastSpeedUp))
            draft = {{repetition.sequel.data(), repetition.sequel.data() + length}, speedUp};
    }
}

void DraftModelSource::improve(const DraftRequest& request, Draft& draft) {
    review(request.text);
    if (draft.speedUp >= ampleSpeedUp || request.most == 0 || request.text.size() < resumesAt_)
        return;
    std::vector<Token> guesses = ask(request);
    hasGuessed_ = !guesses.empty();
    if (hasGuessed_)
        draft.tokens = std::move(guesses);
}

std::vector<Token> DraftModelSource::ask(const DraftRequest& request) {
    std::vector<Token> guesses;
    model_.setThreads(request.threads);
    if (!model_.follow(request.text, request.stop))
        return guesses;
    const DraftCosts& costs = request.costs;
    double allRight = 1;
    do {
        const double random = randomAt(request.seed, request.position + guesses.size());
        const auto guess = model_.guess(request.sampling, random, request.stop);
        if (!guess)
            break;
        cost_ += costs.guess;
        allRight *= byConfidence_.rateAt(guess->probability);
        if (allRight < costs.check && !guesses.empty())
            break;
        cost_ += costs.check;
        guesses.push_back(guess->token);
        byConfidence_.expect(guess->token, guess->probability);
    } while (guesses.size() < request.most &&
             allRight * byConfidence_.rateAt(middlingConfidence) > costs.guess + costs.check);
    return guesses;
}

/// A model that costs more than it saves sits out for twice as long each time.
void DraftModelSource::review(std::span<const Token> text) {
    const std::size_t accepted = byConfidence_.score(text);
    if (!std::exchange(hasGuessed_, false))
        return;
    credit_ = std::min(credit_ + static_cast<double>(accepted) - std::exchange(cost_, 0), mostCredit);
    if (credit_ < 0) {
        resumesAt_ = text.size() + rest_;
        rest_ *= 2;
        credit_ = 1;
    }
}

} // namespace parlor
