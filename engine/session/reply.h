#pragma once

#include "engine/decode/call_guard.h"
#include "engine/decode/loop_watch.h"
#include "engine/decode/sampler.h"
#include "engine/drafting/draft_source.h"
#include "engine/session/internals.h"
#include "engine/session/reply_text.h"
#include "engine/session/sequence.h"

#include <array>
#include <deque>

namespace parlor {

/// What a reply is to be, once its prompt is in the transcript.
struct ReplyTerms {
    ReplyOptions options;
    std::optional<ReplyText> text = {};
    std::unique_ptr<Constraint> constraint = nullptr;
    std::unique_ptr<CallGuard> guard = nullptr; ///< Only without a constraint, which holds the whole reply.
    std::optional<LoopWatch> loops = {};        ///< Only without a limit.
    std::size_t snapshotAt = 0; ///< Where the generation prompt starts: many templates rewrite all that follows.
    /// Set for reading ahead, which ends at this length and makes no token.
    std::optional<std::size_t> readUntil = {};
    /// From each message's start to the prompt's end; then the reply's.
    std::vector<std::size_t> messageDistances = {};
    std::size_t givenTokens = 0; ///< Of ChatOptions::replyStart.
    bool isGivenWhole = false;   ///< They end the reply.

    /// Gives a token to the text and the guard. Returns whether the text itself has ended the reply.
    bool add(Token token, Step& step);
};

/// A reply under way. Each step is planned, then run by the caller, then accepted, so that one batch can hold the
/// segments of several replies.
class Reply {
public:
    /// What outlives a reply.
    struct Surroundings {
        Engine::State& engine;
        Sequence& sequence;
        Sampler& sampler;
        ReplyProgress& progress;
    };

    /// The sources are in the order of their cost.
    Reply(const Surroundings& surroundings, ReplyTerms terms, std::vector<std::unique_ptr<DraftSource>> draftSources);

    /// What a step may take.
    struct Allowance {
        std::size_t rows = SIZE_MAX; ///< Of a prompt.
        bool isAlone = true;         ///< In company, rows are not free, and a step's time says nothing of a draft's.
    };

    void setDraftSources(std::vector<std::unique_ptr<DraftSource>> sources) { draftSources_ = std::move(sources); }
    ReplyOptions& options() { return terms_.options; }
    std::vector<ToolCall> pendingCalls() { return terms_.text ? terms_.text->pendingCalls() : std::vector<ToolCall>(); }
    /// The tokens that have yet to be read: 1 while it is writing.
    std::size_t backlog() const { return sequence_.transcript.tokens().size() - sequence_.length(); }

    /// The rows that the next step needs. It needs none if a draft foresaw its token, if that token is dictated, or
    /// while a picture is encoded, which this call does some of.
    std::optional<Segment> plan(const std::stop_token& stop, Allowance allowance);
    /// Makes the planned step. `hasRun` is false if its segment was stopped.
    Step accept(bool hasRun);

private:
    using Clock = std::chrono::steady_clock;
    enum class Move { End, Stop, Dictate, FollowDraft, Look, Wait, Read, Decode };

    /// The step between plan() and accept().
    struct Plan {
        Allowance allowance = {};
        Move move = Move::End;
        Segment segment = {};
        std::span<float> foreseen = {}; ///< The logits, for FollowDraft.
        std::size_t lengthBefore = 0;
        Clock::time_point started = {};
        Clock::time_point sent = {}; ///< After any drafting.
    };

    Move chooseMove(const std::stop_token& stop);
    /// Rising.
    std::array<std::size_t, 2> snapshotLengths() const;
    std::size_t nextBatch() const;
    Segment planReading();
    void look(const std::stop_token& stop);
    std::vector<Token> draft(const std::stop_token& stop);

    std::span<float> acceptSegment();
    bool isScoring() const { return terms_.options.scoresPrompt && progress_.replyTokens == 0; }
    /// Notes the odds of the tokens after those just read. Returns the last row, if it follows the whole prompt.
    std::span<float> scorePrompt(std::span<float> logits);
    void choose(std::span<float> logits, Step& step);
    /// Empty if the constraint is complete and allows no more.
    std::optional<Token> sample(std::span<float> logits);
    bool isDictating();
    void dictate(Step& step);
    void append(Token token, Step& step);
    void noteSpeed(bool wasReading, bool hadLogits);
    void noteWhatIsForgotten();

    int limit() const;
    std::uint64_t seed() const { return terms_.options.sampling.seed.value_or(ownSeed_); }
    std::size_t position() const { return terms_.givenTokens + progress_.replyTokens; }

    Engine::State& engine_;
    Sequence& sequence_;
    Sampler& sampler_;
    ReplyProgress& progress_;
    ReplyTerms terms_;
    std::vector<std::unique_ptr<DraftSource>> draftSources_;
    std::uint64_t ownSeed_;
    Plan plan_;
    std::deque<Token> dictated_; ///< The next steps' tokens, which need no forward pass.
    double readingSeconds_ = 0;
    double decodingSeconds_ = 0;
    int decodingSteps_ = 0;
};

} // namespace parlor
