#pragma once

#include "engine/formats/checkpoint.h"
#include "engine/quant/foreign_matrix.h"
#include "engine/vision/tower_spec.h"

namespace parlor {

/// From the patches of one token to its row. Whatever is absent is skipped.
struct Projector {
    std::optional<Norm> ofEachPatch = {};
    /// The merged row x becomes x × scale + shift.
    std::vector<float> scales = {};
    std::vector<float> shifts = {};
    std::optional<Norm> ofMerged = {};
    FeedForward layers = {}; ///< Without a `gate`, only `down` is applied.
};

/// A tower's weights. The matrices are views of the checkpoint's files and of a WeightStore.
struct Tower {
    std::optional<Norm> beforePatches;
    /// Their results are summed. Each reads a patch `frames` times over, since a picture is a film that stands still.
    std::vector<Linear> patchMatrices;
    std::size_t frames = 1;
    std::optional<Norm> afterPatches;

    Matrix places;              ///< It stays in its file.
    bool axesAlternate = false; ///< With a table for each axis: row by row, and otherwise one after the other.

    std::vector<EncoderLayer> layers;
    Projector projector;
    std::vector<Projector> taps; ///< For each of TowerSpec::tappedLayers.
    std::vector<std::unique_ptr<ForeignMatrix>> foreignMatrices;
};

/// Throws an Error if a tensor is missing or has the wrong shape, as for a text model of another width.
Tower buildTower(const Checkpoint& checkpoint, const TowerSpec& spec, std::size_t textWidth, WeightStore& weights);

} // namespace parlor
