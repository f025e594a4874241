#pragma once

#include "engine/cache/cache.h"
#include "engine/stages/stage.h"

namespace parlor {

/// One sequence's part of a batch: the tokens that follow those in its cache.
struct Segment {
    Cache* cache;
    std::span<const Token> tokens; ///< At least one, and each is in the vocabulary.
    /// Room for as many rows as are wanted, which are those of the last tokens. It may be empty.
    std::span<float> logits = {};
    bool isDraft = false; ///< Perhaps only its first tokens will be committed.
    bool isLong = false;  ///< It is part of a long sequence for LongRoPE, as all that its cache holds must be.
    /// Room for the last tokens' rows after the final norm, which prediction heads read. Other hosts give none.
    std::span<float> finalRows = {};
    std::span<const float> mainRows = {};  ///< For a head: the final row before each token. It may be `finalRows`.
    std::span<const Token> shortlist = {}; ///< As LogitOptions::groups. The first segment's holds for a whole batch.
    SegmentPictures pictures = {};         ///< Other hosts take none.
};

/// A model that is ready to run: its stages, in the order of their layers.
class Pipeline {
public:
    /// The spec must outlive it.
    explicit Pipeline(const ModelSpec& spec) : spec_(spec) {}

    const ModelSpec& spec() const { return spec_; }
    void append(std::unique_ptr<Stage> stage) { stages_.push_back(std::move(stage)); }
    void clear() { stages_.clear(); }

    /// For a new sequence. It must end before the pipeline does.
    Cache makeCache(const CacheOptions& options) const { return {spec_.cacheShapes(), options, makeStores(options)}; }
    std::vector<std::unique_ptr<CacheStore>> makeStores(const CacheOptions& options) const;

    /// Runs a batch, in which each cache appears once, and leaves it staged for the caller to commit. Returns false if
    /// it was stopped. An assistant only reads the cache. `threads` 0 leaves their number to each stage.
    bool run(std::span<const Segment> segments, int threads, const std::stop_token& stop = {});

    /// As in Stage.
    void finish();
    std::size_t bestBatch(std::size_t promptTokens, std::size_t most) const;

private:
    const ModelSpec& spec_;
    std::vector<std::unique_ptr<Stage>> stages_;

    // These are members so that a step allocates nothing.
    std::vector<StagedSegment> staged_;
    std::vector<float> hidden_;
    std::vector<float> allLogits_;
};

} // namespace parlor
