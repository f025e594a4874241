#pragma once

#include "engine/drafting/drafter.h"
#include "engine/session/picture_feed.h"

namespace parlor {

/// One conversation's tokens and their cache. It plans the segment that reads the next of them, and accepts the result
/// once a batch has run it.
///
/// A draft rides behind the last unread token. Its batch stays staged while the reply goes on to agree with it, token
/// by token, and each agreed token has its logits at no cost. Only the agreed part is ever committed.
class Sequence {
public:
    /// Without some first tokens to attend to, a model whose cache has wrapped writes nonsense.
    static constexpr std::size_t fewestSinks = 4;

    /// `sight` is null for a model that does not see.
    Sequence(const Pipeline& model, const CacheOptions& options, Sight* sight = nullptr);

    Cache cache;
    Transcript transcript;
    PictureFeed pictures;
    std::unique_ptr<Drafter> drafter; ///< It hears of all that is committed. It may be null.
    bool isGuessing = false;          ///< Otherwise no final rows are worked out for it.

    /// The tokens read, whether committed yet or not.
    std::size_t length() const { return cache.length() + agreed_; }
    std::size_t logitBytes() const { return logits_.capacity() * sizeof(float); }
    /// The most tokens to read at once. Hosts work at the same time only if a prompt comes in many batches.
    std::size_t batchFor(std::size_t promptTokens) const;

    /// About `count` of the unread tokens: a tile whose tokens see one another is never split between batches.
    std::size_t wholeBatch(std::size_t count) const;

    /// For the next `count` unread tokens, whose pictures are ready, with the logits of the last `rows`.
    Segment planReading(std::size_t count, std::size_t rows);
    /// For the one unread token and a draft, which may be empty.
    Segment planDecoding(std::span<const Token> draft);
    /// Returns the logits that were asked for, without the draft's.
    std::span<float> accept(const Segment& segment);

    /// The logits of the one token that has been appended since, if the draft foresaw it. If not, it settles.
    std::optional<std::span<float>> followDraft();
    /// Commits what has been agreed, and drops the rest of the draft. Call it before any other use of the cache.
    void settle();

private:
    std::span<float> logitRows(std::size_t first, std::size_t count);
    /// Room for those that the drafter wants of the next `count` unread tokens.
    std::span<float> finalRowsFor(std::size_t count);
    SegmentPictures picturesFor(std::size_t count);
    void commit(std::size_t count, std::span<const float> finalRows);

    const Pipeline& model_;
    std::vector<float> finalRows_;
    std::vector<float> logits_;
    std::vector<Token> staged_;
    std::vector<RotaryPosition> rotaryPositions_;
    std::size_t agreed_ = 0;
};

} // namespace parlor
