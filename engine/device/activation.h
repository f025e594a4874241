#pragma once

namespace parlor {

enum class Activation {
    Silu,
    Gelu, ///< With the tanh approximation.
    Sigmoid,
    ClampedSilu, ///< g × sigmoid(1.702 g) × (u + 1), with the gate g at most 7, and u within ±7.
    SquaredRelu,
    ExactGelu,
};

} // namespace parlor
