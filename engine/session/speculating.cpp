#include "engine/base/fail.h"
#include "engine/session/session_state.h"

#include <algorithm>

namespace parlor {
namespace {

bool isRepeatable(const Sampling& sampling) {
    return sampling.seed || sampling.temperature == 0;
}

} // namespace

std::optional<std::span<float>> Session::State::decode(Reply& current, const std::stop_token& stop) {
    const std::vector<Token> guesses = current.options.speculate ? draft(current, stop) : std::vector<Token>();
    const auto started = std::chrono::steady_clock::now();
    const auto logits = reader.readWithDraft(guesses, stop);
    if (logits) {
        engine.draftMeter.note(guesses.size(), secondsSince(started));
        progress.draftedTokens += static_cast<int>(guesses.size());
    }
    return logits;
}

std::vector<Token> Session::State::draft(Reply& current, const std::stop_token& stop) try {
    const ReplyOptions& options = current.options;
    const std::vector<Token>& text = transcript.tokens();
    std::size_t most = std::min({Drafter::longestDraft, cache.options().batch - 1, transcript.roomBeforeRereading(),
                                 static_cast<std::size_t>(options.maxTokens - progress.replyTokens - 1)});
    if (!options.wrap)
        most = std::min(most, cache.options().capacity - text.size());

    std::vector<Token> guesses =
        current.drafter.propose({.text = text,
                                 .most = most,
                                 .costs = engine.draftMeter.costs(isRepeatable(options.sampling)),
                                 .sampling = options.sampling,
                                 .seed = current.seed(),
                                 .position = current.givenTokens + progress.replyTokens,
                                 .stop = stop});
    // A draft model's table of embeddings may be padded further than the main model's.
    guesses.erase(std::ranges::find_if(guesses, [&](Token token) { return token >= engine.info.vocabulary; }),
                  guesses.end());
    return guesses;
} catch (const Error& error) {
    engine.checkFiles();
    if (!engine.draftContents)
        throw;
    fail("The draft model {} failed. {}", engine.draftContents->info.path.string(), error.what());
}

} // namespace parlor
