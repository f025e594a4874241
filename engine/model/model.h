#pragma once

#include "engine/layers/layer_embedding.h"
#include "engine/model/spec.h"
#include "engine/quant/foreign_matrix.h"

namespace parlor {

struct NormsAround {
    std::optional<Norm> before;
    std::optional<Norm> after;
};

struct Layer {
    std::unique_ptr<Mixer> mixer; ///< Null for none.
    NormsAround mixerNorms;

    std::optional<FeedForward> dense;
    std::optional<Experts> experts;
    NormsAround feedForwardNorms;
    /// Where a layer has both feed-forwards, each has norms of its own too, and their results are summed.
    NormsAround denseNorms;
    NormsAround expertNorms;

    std::optional<LayerEmbeddingGate> embeddingGate;
    NormsAround embeddingGateNorms;
    float outputScale = 1;
};

/// How a prediction head makes one row of a token's embedding and a final row.
struct Joint {
    std::optional<Norm> embeddingNorm;
    std::optional<Norm> rowNorm;
    Linear input;
    std::optional<Linear> output; ///< Back to the main model's width.
};

/// A model's weights, which never change and which any number of sequences can share. The matrices are views of the
/// checkpoint's files and of a WeightStore, so both must outlive it.
struct Model {
    ModelSpec spec;
    Matrix embedding;
    std::optional<Norm> embeddingNorm;
    std::optional<LayerEmbeddings> layerEmbeddings;
    std::optional<Joint> joint;
    std::vector<Layer> layers;
    Interval held; ///< All of the layers, unless the model has several stages. The others are empty.
    Norm finalNorm;
    Linear output;
    std::vector<std::unique_ptr<ForeignMatrix>> foreignMatrices; ///< That some of the matrices point to.
};

} // namespace parlor
