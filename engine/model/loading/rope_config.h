#pragma once

#include "engine/device/rope.h"
#include "engine/model/loading/config.h"

namespace parlor {

/// RoPE and its scaling for heads of `headWidth`, from rope_parameters, or rope_theta with rope_scaling, or GGUF's keys
/// and tensors. `layerType` picks among parameters that are given for each type of layer.
Rope readRope(const Config& config, std::size_t headWidth, std::string_view layerType = {});

/// For a family whose partial RoPE stops the slowest pairs of a whole head, even where its type is "default".
Rope readProportionalRope(const Config& config, std::size_t headWidth, std::string_view layerType);

/// For sliding layers that do not share the others' scaling. `usualTheta` applies where they have no base of their own.
Rope readSlidingRope(const Config& config, std::size_t headWidth, double usualTheta);

/// RoPE without scaling.
Rope plainRope(double theta, std::size_t dimensions);

/// For a tower's heads, whose first half of pairs turns with one axis and whose second with the other.
Rope gridRope(double theta, std::size_t headWidth, Rope::Axis first, Rope::Axis second);

/// Qwen's RoPE over three axes, whose pairs take turns. The sections say how many there are of each.
void interleaveAxes(const Config& config, std::vector<std::int64_t> usualSections, Rope& rope);

/// The object that holds the scaling's parameters.
Config ropeParameters(const Config& config, std::string_view layerType = {});

/// How much YaRN sharpens attention in a context that is stretched by `factor`.
double yarnGain(double factor, double strength = 1);

} // namespace parlor
