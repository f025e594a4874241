#pragma once

#include "engine/model/forward.h"

namespace parlor {

struct StagedBatch {
    std::span<const StagedSegment> segments;
    /// For the last stage to fill, one segment after another. It is empty for the others.
    std::span<float> logits = {};
    int threads = 0;                       ///< 0 leaves it to the stage.
    std::span<const Token> shortlist = {}; ///< As LogitOptions::groups.
};

/// A range of a model's layers with their caches, wherever they run.
class Stage {
public:
    Stage() = default;
    virtual ~Stage() = default;
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;

    /// For a new sequence. It must end before the stage does.
    virtual std::unique_ptr<CacheStore> makeCaches(const CacheOptions& options) = 0;

    /// `hidden` brings the rows from the stage before, if there is one, and takes those for the next. Returns false if
    /// it was stopped. Throws FileChanged or HostLost if the model must be loaded again.
    virtual bool run(const StagedBatch& batch, std::vector<float>& hidden, const std::stop_token& stop) = 0;

    /// A batch that needs no logits may still be running when run() returns. This waits for it.
    virtual void finish() {}

    /// The best size, up to `most`, for the batches of a prompt of that length.
    virtual std::size_t bestBatch(std::size_t /*promptTokens*/, std::size_t most) const { return most; }
};

} // namespace parlor
