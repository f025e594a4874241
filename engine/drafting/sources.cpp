#include "engine/drafting/sources.h"

#include "engine/base/fail.h"
#include "engine/device/gpus.h"
#include "engine/drafting/drafter.h"
#include "engine/drafting/ngrams.h"

#include <spdlog/spdlog.h>

namespace parlor {
namespace {

/// A smaller gain than this is within the error of the estimates.
constexpr double leastSpeedUp = 1.08;
/// A draft that promises this much is taken without asking a model.
constexpr double ampleSpeedUp = 1.6;
constexpr double mostCredit = 8;
constexpr double middlingConfidence = 0.75;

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

void DrafterSource::improve(const DraftRequest& request, Draft& draft) try {
    review(request.text);
    if (draft.speedUp >= std::max(ampleSpeedUp, 1.5 * gain_) || request.most == 0 || request.text.size() < resumesAt_)
        return;
    Draft asked = ask(request);
    hasGuessed_ = !asked.tokens.empty();
    if (hasGuessed_)
        draft = std::move(asked);
} catch (const FileChanged&) {
    throw;
} catch (const DeviceLost&) {
    throw;
} catch (const Error& error) {
    if (!chosenName_.empty())
        fail("The draft model {} failed. {}", chosenName_, error.what());
    spdlog::warn("This reply goes on without its drafter. {}", error.what());
    resumesAt_ = SIZE_MAX;
}

Draft DrafterSource::ask(const DraftRequest& request) {
    Draft draft;
    drafter_.setThreads(request.threads);
    drafter_.setPicturesEnd(request.picturesEnd);
    if (!drafter_.follow(request.text, request.stop))
        return draft;
    const DraftCosts& costs = request.costs;
    double allRight = 1;
    do {
        const double random = randomAt(request.seed, request.position + draft.tokens.size());
        const auto guess = drafter_.guess(request.sampling, random, request.stop);
        if (!guess)
            break;
        ++draft.guesses;
        cost_ += costs.guess;
        allRight *= byConfidence_.rateAt(guess->confidence);
        if (allRight < gain_ * costs.check && !draft.tokens.empty())
            break;
        cost_ += costs.check;
        draft.tokens.push_back(guess->token);
        byConfidence_.expect(guess->token, guess->confidence);
    } while (draft.tokens.size() < request.most &&
             allRight * byConfidence_.rateAt(middlingConfidence) > gain_ * (costs.guess + costs.check));
    return draft;
}

/// A drafter that costs more than it saves sits out for twice as long each time.
void DrafterSource::review(std::span<const Token> text) {
    const auto accepted = static_cast<double>(byConfidence_.score(text));
    if (!std::exchange(hasGuessed_, false))
        return;
    const double cost = std::exchange(cost_, 0);
    gain_ = std::max(1.0, gain_ + (1 + accepted - gain_ * (1 + cost)) / 32);
    credit_ = std::min(credit_ + accepted - cost, mostCredit);
    if (credit_ < 0) {
        resumesAt_ = text.size() + rest_;
        rest_ *= 2;
        credit_ = 1;
    }
}

} // namespace parlor
