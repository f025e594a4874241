#pragma once

#include "engine/model/model.h"

#include <stop_token>

namespace parlor {

/// Rows that a tower has made, in place of some tokens' embeddings.
struct EmbeddedRows {
    Interval positions; ///< They may reach beyond the segment.
    /// Planes of `planeRows` rows. The first has the embeddings, and each other is added after one of the first layers.
    std::span<const float> numbers;
    std::size_t planeRows;
    std::size_t firstRow; ///< Of each plane, for the first position.
};

/// What the pictures in a sequence mean for one of its segments.
struct SegmentPictures {
    std::span<const EmbeddedRows> rows = {};
    std::span<const RotaryPosition> positions = {}; ///< For each token; empty if those are the cache's own.
};

/// One sequence's part of a batch, with the positions that its Cache has staged for it.
struct StagedSegment {
    CacheStore* store;             ///< That this stage made for the sequence.
    std::span<const Token> tokens; ///< At least one, and each is in the vocabulary.
    std::size_t position;          ///< Of the first token.
    std::size_t capacity;          ///< The cache's.
    std::size_t logitRows;         ///< How many of the last tokens need logits.
    bool isDraft;
    bool isLong;
    std::span<float> finalRows = {}; ///< Room for those of the last tokens, if a prediction head wants them.
    SegmentPictures pictures = {};
};

/// The forward pass through the layers that a model holds. Products run over the rows of all the segments at once, and
/// each segment mixes with its own cache. Reading a prompt, decoding, and both for several sequences are the same call.
class Forward {
public:
    /// The model's weights are on the device.
    Forward(const Model& model, Device& device);

    std::unique_ptr<CacheStore> makeCaches(const CacheOptions& options) const;

    /// `earlier` is the output of the layers before these, if there are any, or a head's main model's final rows.
    /// After the model's last layer, only the rows that are wanted are left. They last as long as the caller's scope.
    /// Empty if `stop` ended it between two layers.
    std::optional<Tensor> runLayers(std::span<const StagedSegment> segments, std::span<const float> earlier,
                                    const std::stop_token& stop);

    /// Fills the segments' final rows from what runLayers() has just left, and returns the rows that need logits.
    Tensor giveFinalRows(std::span<const StagedSegment> segments, const Tensor& hidden);
    /// For rows that have been through every layer. The groups are as in LogitOptions.
    void computeLogits(const Tensor& hidden, std::span<float> logits, std::span<const Token> groups = {}) const;

private:
    void layOut(std::span<const StagedSegment> segments);
    void keepOnlyWantedRows(std::span<const StagedSegment> segments, bool withFinalRows);
    void addPictureRows(std::span<const StagedSegment> segments, std::size_t plane, const Tensor& hidden);
    MixerPass passFor(std::size_t layer, std::span<const StagedSegment> segments);

    const Model& model_;
    Device& device_;
    std::vector<const Rope*> ropes_;     ///< Each distinct one.
    std::vector<std::size_t> ropeIndex_; ///< For each layer that has RoPE.
    std::size_t lastWithCache_;          ///< Once it has stored their keys, rows that nobody wants are dropped.

    // These describe the batch under way. They are members so that a step allocates nothing.
    std::vector<Token> tokens_;
    std::vector<RotaryPosition> positions_;
    std::vector<Rotation> rotations_;
    std::vector<std::vector<Interval>> wholes_; ///< Each segment's pictures.
    std::vector<SequenceRows> inputs_;
    std::vector<SequenceRows> outputs_;
};

} // namespace parlor
