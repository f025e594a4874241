#include "engine/base/fail.h"
#include "engine/session/session_state.h"

#include <algorithm>

namespace parlor {

Step Session::step(const std::stop_token& stop) {
    // Held here for the step, so that an exception ends the reply too.
    std::optional<Reply> reply = std::exchange(state_->reply, std::nullopt);
    if (!reply)
        fail("No reply is under way.");
    Step step = state_->advance(*reply, stop);
    if (!step.stop)
        state_->reply = std::move(reply);
    else if (reply->text)
        reply->text->finish(step);
    return step;
}

Step Session::State::advance(Reply& current, const std::stop_token& stop) {
    Step step;
    if (current.isGivenWhole || (current.readUntil && cache.length() >= *current.readUntil))
        step.stop = StopReason::End;
    if (step.stop || (progress.replyTokens > 0 && dictate(current, step)))
        return step;

    const auto started = std::chrono::steady_clock::now();
    const std::size_t before = reader.length();
    const bool isReading = progress.replyTokens == 0;
    auto logits = stop.stop_requested() ? std::nullopt : reader.followDraft();
    if (logits) {
        ++progress.acceptedTokens;
    } else if (!stop.stop_requested()) {
        transcript.rereadIfNeeded();
        logits = !isReading && transcript.unread().size() == 1 ? decode(current, stop) : readBatch(current, stop);
    }
    if (!logits) {
        step.stop = StopReason::Stopped;
        return step;
    }
    if (!logits->empty())
        choose(current, *logits, step);

    if (isReading) {
        progress.readTokens += static_cast<int>(cache.length() - before);
        progress.prefillTokensPerSecond = progress.readTokens / (current.readingSeconds += secondsSince(started));
    } else {
        current.decodingSteps += logits->empty() ? 0 : 1;
        progress.decodeTokensPerSecond = current.decodingSteps / (current.decodingSeconds += secondsSince(started));
    }
    noteWhatIsForgotten(current);
    return step;
}

/// The logits are empty while there is more to read.
std::optional<std::span<float>> Session::State::readBatch(const Reply& current, const std::stop_token& stop) {
    const std::size_t before = cache.length();
    const std::size_t length = transcript.tokens().size();
    std::size_t end =
        std::min(before + reader.batchFor(length - progress.reusedTokens), current.readUntil.value_or(length));
    if (before < current.snapshotAt && !cache.rewindsWithinBatch())
        end = std::min(end, current.snapshotAt);
    if (before == current.snapshotAt)
        cache.takeSnapshot(before);

    const auto logits = reader.read(end - before, end == length ? 1 : 0, stop);
    if (logits && before < current.snapshotAt && current.snapshotAt <= end)
        cache.takeSnapshot(current.snapshotAt);
    return logits;
}

void Session::State::noteWhatIsForgotten(const Reply& current) {
    const auto remembered = transcript.remembered();
    if (!remembered)
        return;
    progress.forgottenTokens = static_cast<int>(transcript.forgotten());
    const auto isForgotten = [&](std::size_t distance) { return distance + progress.replyTokens > *remembered; };
    const auto& distances = current.messageDistances;
    progress.firstRememberedMessage =
        static_cast<int>(std::ranges::partition_point(distances, isForgotten) - distances.begin());
}

/// Gives the next token of the marker that ends the thinking, if that is due. Its tokens wait in the transcript,
/// and the next forward pass reads them in one batch.
bool Session::State::dictate(Reply& current, Step& step) {
    const auto& budget = current.options.thinkingBudget;
    if (current.dictated.empty() && current.text && budget && current.text->thinkingTokens() >= *budget) {
        const std::vector<Token> tokens = current.text->endOfThinking(engine.contents.requireTokenizer());
        current.dictated.assign(tokens.begin(), tokens.end());
    }
    if (current.dictated.empty())
        return false;
    accept(current, current.dictated.front(), step);
    current.dictated.pop_front();
    return true;
}

std::optional<Token> Session::State::sample(Reply& current, std::span<float> logits) {
    const auto draw = [&](std::span<float> from, std::uint64_t seed) {
        return sampler_.choose(from, transcript.tokens(), current.options.sampling,
                               randomAt(seed, current.givenTokens + progress.replyTokens));
    };
    const Token wanted = draw(logits, current.seed());
    if (!current.constraint || current.constraint->allows(wanted))
        return wanted;
    // With a number of its own, the second draw leaves the allowed tokens their odds against one another.
    if (const std::span<float> allowed = current.constraint->mask(logits); !allowed.empty())
        return draw(allowed, ~current.seed());
    if (!current.constraint->isComplete())
        fail("The model's vocabulary has no token with which the reply could go on.");
    return std::nullopt;
}

void Session::State::choose(Reply& current, std::span<float> logits, Step& step) {
    const ReplyOptions& options = current.options;
    if (options.maxTokens <= 0) {
        step.stop = StopReason::Length;
        return;
    }
    if (dictate(current, step))
        return;
    engine.contents.logitRules.apply(logits, transcript.tokens(), current.givenTokens + progress.replyTokens);
    const std::optional<Token> token = sample(current, logits);
    if (token && options.alternatives)
        step.odds = sampler_.odds(logits, *token, *options.alternatives);
    const auto& tokenizer = engine.contents.tokenizer;
    if (!token || ((!options.ignoreEnd || current.constraint) && tokenizer && tokenizer->endsReply(*token)))
        step.stop = StopReason::End;
    else
        accept(current, *token, step);
}

void Session::State::accept(Reply& current, Token token, Step& step) {
    const ReplyOptions& options = current.options;
    if (current.constraint)
        current.constraint->advance(token);
    step.token = token;
    transcript.append({&token, 1});
    ++progress.replyTokens;
    if (current.text && current.text->add(token, step) && !options.ignoreEnd)
        step.stop = StopReason::End;
    else if (progress.replyTokens >= options.maxTokens)
        step.stop = StopReason::Length;
    else if (!options.wrap && transcript.tokens().size() > cache.options().capacity)
        step.stop = StopReason::ContextFull;
}

} // namespace parlor
