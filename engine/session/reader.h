#pragma once

#include "engine/cluster/remote_sequence.h"
#include "engine/model/forward.h"
#include "engine/session/internals.h"
#include "engine/session/transcript.h"

namespace parlor {

/// Runs a transcript's unread tokens through the model.
///
/// A draft rides behind the last of them. Its batch stays staged while the reply goes on to agree with it, token by
/// token, and each agreed token has its logits at no cost. Only the agreed part is ever committed.
class Reader {
public:
    Reader(Engine::State& engine, Sequence& sequence, const Transcript& transcript);

    /// The most tokens to read at once. Hosts work at the same time only if a prompt comes in many batches.
    std::size_t batchFor(std::size_t promptTokens) const;

    /// Reads the next `count` unread tokens. Returns the logits of the last `rows`, or nothing if it was stopped.
    std::optional<std::span<float>> read(std::size_t count, std::size_t rows, const std::stop_token& stop);

    /// Reads the one unread token, and returns its logits.
    std::optional<std::span<float>> readWithDraft(std::span<const Token> draft, const std::stop_token& stop);

    /// The logits of the one token that has been appended since, if the draft foresaw it. If not, it settles.
    std::optional<std::span<float>> followDraft();

    /// Commits what has been agreed, and drops the rest of the draft. Call it before any other use of the cache.
    void settle();

    /// Hosts may still be reading batches that had no logits. This waits for them.
    void finish();

    /// The tokens read, whether committed yet or not.
    std::size_t length() const { return sequence_.cache.length() + agreed_; }

private:
    bool run(Batch batch, bool decoding, const std::stop_token& stop);
    std::span<float> logitRows(std::size_t first, std::size_t count);

    Engine::State& engine_;
    Sequence& sequence_;
    const Transcript& transcript_;
    std::optional<cluster::RemoteSequence> remote_;
    std::vector<float> logits_;
    std::vector<Token> staged_;
    std::size_t agreed_ = 0;
};

} // namespace parlor
