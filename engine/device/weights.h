#pragma once

#include "engine/device/activation.h"
#include "engine/device/tensor.h"
#include "engine/quant/matrix.h"

#include <cstdint>
#include <functional>
#include <span>
#include <stop_token>
#include <vector>

/// The weights that a device's operations read, each with the settings that go with it.
namespace parlor {

class MappedFile;

/// A few floats on a device, such as a bias. An empty one stands for none.
struct WeightVector {
    const Buffer* buffer = nullptr;
    std::size_t size = 0;

    bool empty() const { return size == 0; }
};

/// Holds weights on a device, in the form that suits it, for as long as it lives.
class WeightStore {
public:
    struct Options {
        std::uint64_t fileBytes = 0; ///< Of all the matrices to come.
        bool quantize = false;       ///< Float matrices become Q8_0, where their rows are whole blocks.
        bool leaveMapped = false;    ///< For a model larger than memory: the matrices stay in their files.
        std::function<void(double)> onProgress = nullptr;
        std::stop_token stop = {};
        /// Told of each part of this process's memory, its own or mapped, in which weights come to lie.
        std::function<void(std::span<const std::byte>)> onHeld = [](std::span<const std::byte>) {};
    };

    WeightStore() = default;
    virtual ~WeightStore() = default;
    WeightStore(const WeightStore&) = delete;
    WeightStore& operator=(const WeightStore&) = delete;

    /// The result has the same shape, and only the device may read its data. Throws Cancelled on request.
    virtual Matrix place(const Matrix& stored, const MappedFile& file) = 0;
    virtual WeightVector place(std::vector<float> values) = 0;
};

/// y = W x + b. Several matrices that read the same input, such as Q, K and V, are parts of one product; each part
/// keeps its own weight type, and their outputs lie side by side.
struct Linear {
    std::vector<Matrix> parts;
    WeightVector bias = {};

    std::size_t columns() const { return parts.front().columns; }
    std::size_t rows() const {
        std::size_t count = 0;
        for (const Matrix& part : parts)
            count += part.rows;
        return count;
    }
};

/// RMSNorm: x × weight / √(mean(x²) + ε). With biases it is LayerNorm, which first takes the mean off x.
struct Norm {
    WeightVector weights;
    float epsilon = 0;
    WeightVector biases = {};
};

/// down(activation(gate(x)) × up(x))
struct FeedForward {
    Linear gate;
    Linear up; ///< With no parts, it stands for ones: `gate` is then the matrix that files call "up".
    Linear down;
    Activation activation = Activation::Silu;
};

struct RouterSpec {
    enum class Score { Softmax, Sigmoid };

    std::size_t experts = 0;
    std::size_t chosen = 0;
    Score score = Score::Softmax;
    bool hasChoiceBias = false; ///< It steers the choice, and leaves the weights alone.
    /// The experts form equal groups, and only the best few groups are chosen from.
    std::size_t groups = 1;
    std::size_t chosenGroups = 1;
    std::size_t groupLeaders = 1; ///< A group is as good as the sum of its best one or two scores.
    bool normalizes = true;       ///< The chosen experts' weights sum to `scale`.
    float scale = 1;
};

/// Picks a token's experts, and their weights.
struct Router {
    RouterSpec spec;
    WeightVector choiceBias = {};
    WeightVector expertScales = {};
};

/// Each channel is a weighted sum of its own latest few inputs.
struct Convolution {
    std::size_t channels = 0;
    std::size_t taps = 0;
    WeightVector weights; ///< [taps][channels], oldest first.
    WeightVector bias = {};
};

struct GatedDeltaSpec {
    std::size_t keyHeads = 0;
    std::size_t valueHeads = 0;
    std::size_t keyWidth = 0;
    std::size_t valueWidth = 0;
    std::size_t taps = 0;
    /// Value head h reads key head h mod keyHeads. Otherwise neighbouring value heads share a key head.
    bool keyHeadsRepeat = false;

    std::size_t convolvedWidth() const { return 2 * keyHeads * keyWidth + valueHeads * valueWidth; }
};

/// Linear attention with the gated delta rule. Queries, keys and values go through the convolution and SiLU. Keys are
/// then scaled to length 1, and queries to 1 / √keyWidth. Each head keeps a matrix S, and for each token
///
///     S ← α S,    S ← S + k β (v − kᵀS),    result = resultNorm(qᵀS) × SiLU(gate)
struct GatedDeltaRule {
    GatedDeltaSpec spec;
    Convolution convolution;
    WeightVector decayRates; ///< For each head: α = exp(rate × softplus(logit + bias)). β is a logit's sigmoid.
    WeightVector decayBiases;
    Norm resultNorm;
};

/// Mamba-2's papers call the values x, the keys B and the queries C.
struct Mamba2Spec {
    std::size_t heads = 0;
    std::size_t groups = 0; ///< Of neighbouring heads, which share their keys and queries.
    std::size_t keyWidth = 0;
    std::size_t valueWidth = 0;
    std::size_t taps = 0;

    std::size_t innerWidth() const { return heads * valueWidth; }
    std::size_t convolvedWidth() const { return innerWidth() + 2 * groups * keyWidth; }
};

/// Mamba-2's recurrence. Values, keys and queries go through the convolution and SiLU. Each head keeps a matrix S, and
/// for each token, with the step Δ = softplus(logit + bias),
///
///     S ← exp(rate × Δ) S + Δ k vᵀ,    result = (qᵀS + skip × v) × SiLU(gate)
struct SelectiveScan {
    Mamba2Spec spec;
    Convolution convolution;
    /// Each of these has a number for each head.
    WeightVector stepBiases;
    WeightVector decayRates;
    WeightVector skips;
};

} // namespace parlor
