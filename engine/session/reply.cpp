#include "engine/session/reply.h"

#include "engine/base/fail.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <limits>
#include <random>

namespace parlor {

bool ReplyTerms::add(Token token, Step& step) {
    if (!text)
        return false;
    const bool ends = text->add(token, step);
    if (guard && !guard->advance(token))
        guard->hold(text->openCall());
    return ends;
}

Reply::Reply(const Surroundings& surroundings, ReplyTerms terms, std::vector<std::unique_ptr<DraftSource>> draftSources)
    : engine_(surroundings.engine), sequence_(surroundings.sequence), sampler_(surroundings.sampler),
      progress_(surroundings.progress), terms_(std::move(terms)), draftSources_(std::move(draftSources)),
      ownSeed_(std::random_device()()) {
    noteWhatIsForgotten();
}

std::optional<Segment> Reply::plan(const std::stop_token& stop, Allowance allowance) {
    plan_ = {.allowance = allowance, .lengthBefore = sequence_.length(), .started = Clock::now()};
    plan_.move = chooseMove(stop);
    if (plan_.move == Move::Look)
        look(stop);
    if (plan_.move == Move::Read)
        plan_.segment = planReading();
    else if (plan_.move == Move::Decode)
        plan_.segment = sequence_.planDecoding(draft(stop));
    else
        return std::nullopt;
    plan_.sent = Clock::now();
    return plan_.segment;
}

Reply::Move Reply::chooseMove(const std::stop_token& stop) {
    const bool hasBegun = progress_.replyTokens > 0;
    if (terms_.isGivenWhole || (terms_.readUntil && sequence_.cache.length() >= *terms_.readUntil))
        return Move::End;
    if (hasBegun && isDictating())
        return Move::Dictate;
    if (stop.stop_requested())
        return Move::Stop;
    if (const auto logits = sequence_.followDraft()) {
        plan_.foreseen = *logits;
        return Move::FollowDraft;
    }
    sequence_.transcript.rereadIfNeeded();
    if (hasBegun && sequence_.transcript.unread().size() == 1)
        return Move::Decode;
    if (plan_.allowance.rows == 0)
        return Move::Wait;
    const std::size_t start = sequence_.cache.length();
    return sequence_.pictures.isReadyFor({start, start + nextBatch()}) ? Move::Read : Move::Look;
}

void Reply::look(const std::stop_token& stop) {
    engine_.cpu.setThreads(engine_.readingThreads);
    sequence_.pictures.encodeSome(stop);
    const double left = sequence_.pictures.effortFrom(sequence_.cache.length());
    progress_.spentEffort = std::max(progress_.spentEffort, progress_.pictureEffort - static_cast<int>(left));
}

std::array<std::size_t, 2> Reply::snapshotLengths() const {
    return {std::min(static_cast<std::size_t>(terms_.options.branchAt), terms_.snapshotAt), terms_.snapshotAt};
}

std::size_t Reply::nextBatch() const {
    const Cache& cache = sequence_.cache;
    const std::size_t before = cache.length();
    const std::size_t length = sequence_.transcript.tokens().size();
    const std::size_t most = std::min({sequence_.batchFor(length - progress_.reusedTokens), plan_.allowance.rows,
                                       isScoring() ? engine_.mostLogitRows() : SIZE_MAX});
    std::size_t end = std::min(before + most, terms_.readUntil.value_or(length));
    for (const std::size_t snapshot : snapshotLengths())
        if (before < snapshot && !cache.rewindsWithinBatch())
            end = std::min(end, snapshot);
    return sequence_.wholeBatch(end - before);
}

Segment Reply::planReading() {
    const std::size_t count = nextBatch();
    if (sequence_.cache.length() == terms_.snapshotAt)
        sequence_.cache.takeSnapshot(terms_.snapshotAt);
    const bool isLast = count == sequence_.transcript.unread().size();
    return sequence_.planReading(count, isScoring() ? count : isLast ? 1 : 0);
}

std::vector<Token> Reply::draft(const std::stop_token& stop) {
    const ReplyOptions& options = terms_.options;
    if (!options.speculate || !plan_.allowance.isAlone)
        return {};
    const CacheOptions& cache = sequence_.cache.options();
    const std::vector<Token>& text = sequence_.transcript.tokens();
    const std::span<const PictureSpan> pictures = sequence_.transcript.pictures();
    const bool isRepeatable = options.sampling.seed || options.sampling.temperature == 0;
    const DraftRequest request{
        .text = text,
        .most = std::min({Draft::longest, cache.batch - 1, sequence_.transcript.roomBeforeRereading(),
                          static_cast<std::size_t>(limit() - progress_.replyTokens - 1),
                          options.wrap ? SIZE_MAX : cache.capacity - text.size()}),
        .costs = engine_.draftMeter.costs(isRepeatable),
        .sampling = options.sampling,
        .seed = seed(),
        .position = position(),
        .threads = engine_.decodingThreads,
        .stop = stop,
        .picturesEnd = pictures.empty() ? 0 : pictures.back().positions().end};
    const auto started = Clock::now();
    Draft best;
    for (const auto& source : draftSources_)
        source->improve(request, best);
    engine_.draftMeter.noteGuesses(best.guesses, secondsSince(started));
    // A draft model's table of embeddings may be padded further than the main model's.
    const auto isUnknown = [&](Token token) { return token >= engine_.info.vocabulary; };
    best.tokens.erase(std::ranges::find_if(best.tokens, isUnknown), best.tokens.end());
    return std::move(best.tokens);
}

Step Reply::accept(bool hasRun) {
    Step step;
    if (plan_.move == Move::End) {
        step.stop = StopReason::End;
    } else if (plan_.move == Move::Stop || !hasRun) {
        step.stop = StopReason::Stopped;
    } else if (plan_.move == Move::Dictate) {
        dictate(step);
    } else if (plan_.move != Move::Look && plan_.move != Move::Wait) {
        const bool wasReading = progress_.replyTokens == 0;
        progress_.acceptedTokens += plan_.move == Move::FollowDraft ? 1 : 0;
        const std::span<float> logits = plan_.move == Move::FollowDraft ? plan_.foreseen : acceptSegment();
        if (!logits.empty())
            choose(logits, step);
        noteSpeed(wasReading, !logits.empty());
        noteWhatIsForgotten();
    }
    if (const DraftCosts& costs = engine_.draftMeter.costs(false); step.stop && progress_.draftedTokens > 0)
        spdlog::debug("A guess takes {:.2f} of a token's time, and checking it {:.2f}", costs.guess, costs.check);
    if (step.stop && terms_.text)
        terms_.text->finish(step);
    return step;
}

/// The logits are empty while there is more to read.
std::span<float> Reply::acceptSegment() {
    const std::size_t before = sequence_.cache.length();
    const std::size_t count = plan_.segment.tokens.size();
    const std::span<float> logits = sequence_.accept(plan_.segment);
    if (plan_.move == Move::Decode) {
        if (plan_.allowance.isAlone)
            engine_.draftMeter.noteCheck(count - 1, secondsSince(plan_.sent));
        progress_.draftedTokens += static_cast<int>(count - 1);
    } else {
        for (const std::size_t snapshot : snapshotLengths())
            if (before < snapshot && snapshot <= before + count)
                sequence_.cache.takeSnapshot(snapshot);
    }
    return isScoring() ? scorePrompt(logits) : logits;
}

std::span<float> Reply::scorePrompt(std::span<float> logits) {
    const std::size_t vocabulary = engine_.contents.spec.vocabulary;
    std::vector<Odds>& odds = progress_.promptOdds;
    for (; !logits.empty() && odds.size() + 1 < progress_.prompt.size(); logits = logits.subspan(vocabulary))
        odds.push_back(sampler_.odds(logits.first(vocabulary), progress_.prompt[odds.size() + 1],
                                     terms_.options.alternatives.value_or(0)));
    return logits;
}

void Reply::choose(std::span<float> logits, Step& step) {
    const ReplyOptions& options = terms_.options;
    if (limit() <= 0) {
        step.stop = StopReason::Length;
        return;
    }
    if (isDictating()) {
        dictate(step);
        return;
    }
    engine_.contents.logitRules.apply(logits, sequence_.transcript.tokens(), position());
    std::vector<float> unbiased;
    unbiased.reserve(options.biases.size());
    for (const auto& [biased, bias] : options.biases)
        unbiased.push_back(std::exchange(logits[biased], logits[biased] + bias));
    const std::optional<Token> token = sample(logits);
    for (std::size_t index = 0; const auto& [biased, bias] : options.biases)
        logits[biased] = unbiased[index++];
    if (token && options.alternatives)
        step.odds = sampler_.odds(logits, *token, *options.alternatives);
    const auto& tokenizer = engine_.contents.tokenizer;
    if (!token || ((!options.ignoreEnd || terms_.constraint) && tokenizer && tokenizer->endsReply(*token)))
        step.stop = StopReason::End;
    else
        append(*token, step);
}

std::optional<Token> Reply::sample(std::span<float> logits) {
    const auto draw = [&](std::span<float> from, std::uint64_t drawSeed) {
        return sampler_.choose(from, sequence_.transcript.tokens(), terms_.options.sampling,
                               randomAt(drawSeed, position()));
    };
    Constraint* constraint = terms_.constraint.get();
    const Token wanted = draw(logits, seed());
    if (constraint != nullptr ? constraint->allows(wanted) : !terms_.guard || terms_.guard->allows(wanted))
        return wanted;
    // With a number of its own, the second draw leaves the allowed tokens their odds against one another.
    if (const auto allowed = constraint != nullptr ? constraint->mask(logits) : terms_.guard->mask(logits);
        !allowed.empty())
        return draw(allowed, ~seed());
    if (constraint == nullptr)
        return wanted;
    if (!constraint->isComplete())
        fail("The model's vocabulary has no token with which the reply could go on.");
    return std::nullopt;
}

/// Once the thinking has used up its budget, the marker that ends it is dictated. Its tokens wait in the transcript,
/// and the next forward pass reads them in one batch.
bool Reply::isDictating() {
    const auto& budget = terms_.options.thinkingBudget;
    if (dictated_.empty() && terms_.text && budget && terms_.text->thinkingTokens() >= *budget) {
        const std::vector<Token> tokens = terms_.text->endOfThinking(engine_.contents.requireTokenizer());
        dictated_.assign(tokens.begin(), tokens.end());
    }
    return !dictated_.empty();
}

void Reply::dictate(Step& step) {
    append(dictated_.front(), step);
    dictated_.pop_front();
}

void Reply::append(Token token, Step& step) {
    const ReplyOptions& options = terms_.options;
    if (terms_.constraint)
        terms_.constraint->advance(token);
    step.token = token;
    sequence_.transcript.append({&token, 1});
    ++progress_.replyTokens;
    if (terms_.add(token, step) && !options.ignoreEnd)
        step.stop = StopReason::End;
    else if (progress_.replyTokens >= limit())
        step.stop = StopReason::Length;
    else if (terms_.loops && terms_.loops->push(token))
        step.stop = StopReason::Loop;
    else if (!options.wrap && sequence_.transcript.tokens().size() > sequence_.cache.options().capacity)
        step.stop = StopReason::ContextFull;
}

int Reply::limit() const {
    const ReplyOptions& options = terms_.options;
    return options.maxTokens.value_or(options.wrap ? ReplyOptions::defaultMaxTokens : std::numeric_limits<int>::max());
}

void Reply::noteSpeed(bool wasReading, bool hadLogits) {
    const double seconds = secondsSince(plan_.started);
    if (wasReading) {
        progress_.readTokens += static_cast<int>(sequence_.length() - plan_.lengthBefore);
        progress_.prefillTokensPerSecond = progress_.readTokens / (readingSeconds_ += seconds);
    } else {
        decodingSteps_ += hadLogits ? 1 : 0;
        progress_.decodeTokensPerSecond = decodingSteps_ / (decodingSeconds_ += seconds);
    }
}

void Reply::noteWhatIsForgotten() {
    const auto remembered = sequence_.transcript.remembered();
    if (!remembered)
        return;
    progress_.forgottenTokens = static_cast<int>(sequence_.transcript.forgotten());
    const auto isForgotten = [&](std::size_t distance) { return distance + progress_.replyTokens > *remembered; };
    const auto& distances = terms_.messageDistances;
    progress_.firstRememberedMessage =
        static_cast<int>(std::ranges::partition_point(distances, isForgotten) - distances.begin());
}

} // namespace parlor
