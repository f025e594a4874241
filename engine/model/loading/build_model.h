#pragma once

#include "engine/model/loading/tensor_reader.h"
#include "engine/model/model.h"

namespace parlor {

/// Places nothing and shows each matrix to a function, so that a model can be checked and measured without reading its
/// weights. That model cannot run.
class WeightCensus final : public WeightStore {
public:
    explicit WeightCensus(std::function<void(const Matrix&)> count = [](const Matrix&) {}) : count_(std::move(count)) {}

    Matrix place(const Matrix& stored, const MappedFile& /*file*/) override {
        count_(stored);
        return stored;
    }
    WeightVector place(std::vector<float> values) override { return {nullptr, values.size()}; }

private:
    std::function<void(const Matrix&)> count_;
};

/// Finds each tensor that the spec calls for, and throws an Error if one is missing, misshapen or left over. Every
/// matrix that products read is placed in `weights`, in the order of its use.
Model buildModel(const Checkpoint& checkpoint, const ModelSpec& spec, WeightStore& weights);

/// Likewise for one stage's part of a model: some layers, and perhaps the matrix that gives the logits.
Model buildPart(const Checkpoint& checkpoint, const ModelSpec& spec, WeightStore& weights, Interval layers,
                bool withOutput, ExpertHome experts = {});

/// A prediction head's own weights. It can run once it has borrowed the rest from its main model.
Model buildHead(const Checkpoint& checkpoint, const ModelSpec& spec, WeightStore& weights);
void lendToHead(const Model& main, Model& head);

/// What each layer's matrices take in the files.
std::vector<std::uint64_t> bytesOfLayers(const Checkpoint& checkpoint, const ModelSpec& spec);

using MatrixSize = std::function<std::uint64_t(const Matrix&)>;

struct LayerBytes {
    std::uint64_t own = 0;
    std::uint64_t experts = 0; ///< The routed ones.
};

std::vector<LayerBytes> measureLayers(const Checkpoint& checkpoint, const ModelSpec& spec, const MatrixSize& sizeOf);

} // namespace parlor
