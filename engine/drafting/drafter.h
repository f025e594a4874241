#pragma once

#include "engine/decode/sampler.h"
#include "engine/drafting/shortlist.h"
#include "engine/stages/pipeline.h"

namespace parlor {

/// A small network that follows one session's text, to guess what the main model will write next.
class Drafter {
public:
    /// It sees no more than this of the text, so that a guess stays cheap in a long chat.
    static constexpr std::size_t longestContext = 2048;

    struct Guess {
        Token token;
        float confidence; ///< From 0 to 1.
    };

    /// Its cache, beside a main model's.
    static CacheOptions cacheBeside(const CacheOptions& main);

    explicit Drafter(Pipeline& network);
    virtual ~Drafter() = default;
    Drafter(const Drafter&) = delete;
    Drafter& operator=(const Drafter&) = delete;

    void setThreads(int threads) { threads_ = threads; }
    /// As in DraftRequest.
    virtual void setPicturesEnd(std::size_t /*position*/) {}

    /// How many of the main model's latest final rows it has a use for.
    virtual std::size_t wantedRows() const { return 0; }
    /// The main model has read these positions, in place of any from there on. The rows are those of the last few.
    virtual void hear(Interval /*positions*/, std::span<const float> /*finalRows*/) {}

    /// Catches up with `text`, or with a batch of it. Returns whether it is then ready to guess.
    bool follow(std::span<const Token> text, const std::stop_token& stop);

    /// The token after the text and the guesses so far. With the main model's sampling and random number, the two
    /// choose alike wherever their probabilities are alike. Empty if it was stopped.
    std::optional<Guess> guess(const Sampling& sampling, double random, const std::stop_token& stop);

    /// Those that the latest guess was drawn from.
    std::span<const float> logits() const { return logits_; }

protected:
    virtual bool catchUp(std::span<const Token> text, const std::stop_token& stop) = 0;
    /// Reads up to `last`, which ends the text or is the latest guess. Returns false if it was stopped.
    virtual bool predict(Token last, std::span<float> logits, const std::stop_token& stop) = 0;

    const ModelSpec& spec() const { return network_.spec(); }
    /// Its table of embeddings may be padded less than the main model's.
    Token known(Token token) const { return static_cast<std::size_t>(token) < logits_.size() ? token : 0; }
    /// Over the shortlist. It commits nothing.
    bool run(Segment segment, const std::stop_token& stop);

private:
    Pipeline& network_;
    int threads_ = 0;
    Shortlist shortlist_;
    std::vector<Token> latest_; ///< The end of the text and the guesses, for the penalties.
    std::vector<float> logits_;
    Sampler sampler_;
};

} // namespace parlor
