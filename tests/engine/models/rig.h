#pragma once

#include "engine/formats/checkpoint.h"
#include "engine/stages/pipeline.h"
#include "tests/engine/models/reference_run.h"

namespace parlor::test {

/// A model below the level of Engine and Session, with its layers shared evenly among some devices.
class Rig {
public:
    struct Options {
        bool quantize = false;
        bool leaveMapped = false;
        std::function<void(ModelSpec&)> changeSpec = nullptr;
    };

    Rig(const std::filesystem::path& model, const std::vector<Device*>& devices, const Options& options);
    Rig(const std::filesystem::path& model, Device& device) : Rig(model, {&device}, {}) {}

    /// The rows at the run's positions.
    std::vector<Row> logitsOf(const ReferenceRun& run, std::size_t batch = 512, WeightType cache = WeightType::F32);

    /// One row for each of the last tokens of a segment.
    std::vector<Row> rowsIn(std::span<const float> logits) const;

    Checkpoint checkpoint;
    ModelSpec spec;
    std::vector<std::unique_ptr<WeightStore>> weights;
    Pipeline pipeline{spec};
};

/// Rounding sends a few tokens to another expert, which changes their rows entirely and hides how close the arithmetic
/// is. This is logitsOf() with those tokens sent where exact mode sends them, so that every row can be held to a bound.
/// Exact mode runs on the weights that `ofExact` gives.
std::vector<Row> logitsWithExactRouting(const std::filesystem::path& model, const ReferenceRun& run, const Setup& setup,
                                        Quantization ofExact = Quantization::None);

} // namespace parlor::test
