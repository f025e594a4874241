#include "engine/session/session_state.h"

#include <algorithm>

namespace parlor {
namespace {

int sharedLength(std::span<const Token> one, std::span<const Token> other) {
    return static_cast<int>(std::ranges::mismatch(one, other).in1 - one.begin());
}

} // namespace

std::vector<Overlap> Session::compare(std::span<const Session* const> sessions, std::span<const Message> messages,
                                      const ReplyOptions& options, const ChatOptions& chat) {
    std::vector<Overlap> overlaps;
    if (sessions.empty())
        return overlaps;
    const State& first = *sessions.front()->state_;
    const Tokenizer& tokenizer = first.engine.contents.requireTokenizer();
    std::vector<WantedTile> tiles;
    IllustratedPrompt prompt = first.promptBeforeReply(messages, chat, tiles);
    const std::vector<Token> written =
        chat.continuesLast ? ReplyText(tokenizer, &prompt).resume(tokenizer, messages.back()) : chat.replyStart;
    prompt.tokens.insert(prompt.tokens.end(), written.begin(), written.end());
    first.check(prompt.tokens, options);

    for (const Session* session : sessions) {
        const State& state = *session->state_;
        const Transcript::Plan plan =
            state.transcript.planChat(prompt, tokenizer, chat.replyStart.size(), state.sinksFor(prompt.systemTokens));
        const std::size_t reused = plan.tokens.size() - plan.unread;
        // Different pictures have the same tokens.
        const std::size_t seenAlike = firstDifference(state.transcript.pictures(), plan.pictures);
        const auto comparable = std::span(plan.tokens).first(std::min(plan.tokens.size(), seenAlike));
        overlaps.push_back({.promptTokens = static_cast<int>(plan.tokens.size()),
                            .systemTokens = static_cast<int>(prompt.systemTokens),
                            .reusedTokens = static_cast<int>(reused),
                            .sharedTokens = sharedLength(comparable, state.transcript.tokens()),
                            .isSequel = state.hasSequel(plan.tokens.size(), reused)});
    }
    return overlaps;
}

std::vector<Overlap> Session::compare(std::span<const Session* const> sessions, std::span<const Token> prompt,
                                      const ReplyOptions& options) {
    std::vector<Overlap> overlaps;
    if (!sessions.empty())
        sessions.front()->state_->check(prompt, options);
    for (const Session* session : sessions) {
        const State& state = *session->state_;
        std::size_t reused = state.transcript.reusable(prompt);
        if (options.scoresPrompt)
            reused = state.cache.reachable(std::min(reused, state.scoredTokens(prompt, options)));
        overlaps.push_back({.promptTokens = static_cast<int>(prompt.size()),
                            .reusedTokens = static_cast<int>(reused),
                            .sharedTokens = sharedLength(prompt, state.transcript.tokens()),
                            .isSequel = state.hasSequel(prompt.size(), reused)});
    }
    return overlaps;
}

} // namespace parlor
