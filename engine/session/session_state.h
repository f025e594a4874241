#pragma once

#include "engine/cache/cache_file.h"
#include "engine/decode/constraint.h"
#include "engine/decode/drafter.h"
#include "engine/session/reader.h"
#include "engine/session/reply_text.h"
#include "engine/session/session.h"

#include <deque>
#include <random>

namespace parlor {

/// The reply under way.
struct Reply {
    ReplyOptions options;
    Drafter drafter;
    std::uint64_t ownSeed = std::random_device()();
    std::optional<ReplyText> text = {};
    std::unique_ptr<Constraint> constraint = nullptr;
    std::size_t snapshotAt = 0; ///< Where the generation prompt starts: many templates rewrite all that follows.
    /// Set while reading ahead, which ends at this length and makes no token.
    std::optional<std::size_t> readUntil = {};
    /// From each message's start to the prompt's end; then the reply's.
    std::vector<std::size_t> messageDistances = {};
    std::size_t givenTokens = 0;     ///< Of ChatOptions::replyStart.
    bool isGivenWhole = false;       ///< They end the reply.
    std::deque<Token> dictated = {}; ///< The next steps' tokens, which need no forward pass.
    double readingSeconds = 0;
    double decodingSeconds = 0;
    int decodingSteps = 0;

    std::uint64_t seed() const { return options.sampling.seed.value_or(ownSeed); }
};

/// Each group of functions is in the file that it names.
class Session::State {
public:
    State(Engine::State& owner, const SessionOptions& options);

    Engine::State& engine;
    Sequence sequence;
    Cache& cache = sequence.cache;
    std::optional<int> sinks;
    Transcript transcript{cache, longestShortSequence(engine.model.spec)};
    Reader reader{engine, sequence, transcript};
    std::optional<DraftModel> draftModel;
    std::optional<SortedVocabulary> sortedVocabulary; ///< From the first reply that has a constraint.
    std::optional<Reply> reply;
    ReplyProgress progress;

    // starting.cpp
    void checkVocabulary(std::span<const Token> tokens) const;
    void check(std::span<const Token> prompt, const ReplyOptions& options) const;
    ChatPrompt promptFor(std::span<const Message> messages, const ChatOptions& chat) const;
    /// Null if the reply is free.
    std::unique_ptr<Constraint> constraintFor(const ChatPrompt& prompt, const std::string& jsonSchema);
    std::size_t sinksFor(std::size_t systemTokens) const;
    void pin(std::size_t systemTokens);
    /// Once the transcript has become the prompt.
    Reply& beginReply(const ReplyOptions& options, std::optional<ReplyText> text);

    // stepping.cpp
    Step advance(Reply& current, const std::stop_token& stop);
    void noteWhatIsForgotten(const Reply& current);

    // saving.cpp
    std::optional<CacheFile> file;
    std::optional<std::uint64_t> revisionBeingSaved;
    std::string cacheKey() const;

private:
    // stepping.cpp
    std::optional<std::span<float>> readBatch(const Reply& current, const std::stop_token& stop);
    bool dictate(Reply& current, Step& step);
    /// Empty if the constraint is complete and allows no more.
    std::optional<Token> sample(Reply& current, std::span<float> logits);
    void choose(Reply& current, std::span<float> logits, Step& step);
    void accept(Reply& current, Token token, Step& step);

    // speculating.cpp
    /// Reads the reply's latest token, and returns its logits.
    std::optional<std::span<float>> decode(Reply& current, const std::stop_token& stop);
    std::vector<Token> draft(Reply& current, const std::stop_token& stop);

    Sampler sampler_;
};

} // namespace parlor
