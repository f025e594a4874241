#pragma once

#include "engine/base/token.h"
#include "engine/cache/cache.h"
#include "engine/model/model.h"

#include <stop_token>

namespace parlor {

/// The most tokens that a sequence has before it is a long one, which LongRoPE rotates otherwise from its first token
/// on. SIZE_MAX for the other models.
std::size_t longestShortSequence(const ModelSpec& spec);

/// What one sequence of tokens adds to a model: its cache, and its positions' rotations.
class Sequence {
public:
    Sequence(const Model& model, const CacheOptions& options);
    static std::size_t cacheBytes(const Model& model, const CacheOptions& options);

    Cache cache;

    /// Stages the next batch in the cache, and returns its positions.
    Interval stage(Workspace& workspace, std::size_t tokens, bool isLong);
    const Rotations* rotationsFor(std::size_t layer) const { return layerRotations_[layer]; }

private:
    std::vector<std::unique_ptr<Rotations>> rotations_; ///< One for each distinct RoPE.
    std::vector<const Rotations*> layerRotations_;
};

struct Batch {
    std::span<const Token> tokens; ///< Each is in the vocabulary.
    /// Room for as many rows as are wanted, which are those of the last tokens. May be empty.
    std::span<float> logits;
    bool isDraft = false; ///< Perhaps only its first tokens will be committed.
    bool isLong = false;  ///< It is part of a long sequence, as all that the cache holds must be.
};

/// Runs a batch through the model, and leaves it staged in the cache for the caller to commit. Reading a prompt and
/// decoding a token are the same call. Returns false if `stop` ended it between two layers.
bool forward(const Model& model, Sequence& sequence, Workspace& workspace, const Batch& batch,
             const std::stop_token& stop);

/// As forward(), through the layers that a part of a model holds. `hidden` brings the rows from the part before, if
/// there is one, and takes those for the next. After the last layer, only `logitRows` are left. The batch's own logits
/// are not used.
bool forwardPart(const Model& model, Sequence& sequence, Workspace& workspace, const Batch& batch,
                 std::size_t logitRows, std::vector<float>& hidden, const std::stop_token& stop);

/// For rows that have been through every layer.
void computeLogits(const Model& model, Workspace& workspace, const Rows& hidden, std::span<float> logits);

/// Commits the first `tokens` of a staged draft.
void commit(const Model& model, Sequence& sequence, Workspace& workspace, std::size_t tokens);

} // namespace parlor
