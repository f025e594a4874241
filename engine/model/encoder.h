#pragma once

#include "engine/device/device.h"

namespace parlor {

struct EncoderSpec {
    std::size_t width = 0;
    std::size_t heads = 0;
    std::size_t headWidth = 0;
    float scale = 1; ///< Of attention's scores.
    std::optional<Rope> rope = {};
};

/// The ranges to which a matrix's inputs and outputs are clamped, as they were in its training.
struct Clamps {
    Range inputs;
    Range outputs;
};

struct EncoderLayer {
    Norm beforeAttention;
    std::optional<Norm> afterAttention;
    Linear queryKeyValue;
    /// Each of one head.
    std::optional<Norm> queryNorm;
    std::optional<Norm> keyNorm;
    std::optional<Norm> valueNorm;
    Linear output;

    Norm beforeFeedForward;
    std::optional<Norm> afterFeedForward;
    FeedForward feedForward;

    /// For the query, key, value, output, gate, up and down matrices, which then have no biases; or empty.
    std::vector<Clamps> clamps;
};

/// Takes rows that all see one another through layers. The work comes in small pieces, and nothing is lost between two
/// of them: a layer needs remember() for all the rows, and then finish() for all of them.
class Encoder {
public:
    /// The spec must outlive it. There is a row for each position.
    Encoder(Device& device, const EncoderSpec& spec, std::vector<RotaryPosition> positions, WeightType cacheType);

    std::span<float> numbersOf(Interval rows);

    void remember(const EncoderLayer& layer, Interval rows);
    void finish(const EncoderLayer& layer, Interval rows);

private:
    Tensor load(std::span<const float> numbers, Interval rows);
    std::span<float> queriesOf(Interval rows);
    Heads split(const Tensor& tensor, const std::optional<Norm>& norm) const;
    Rotation rotationOf(Interval rows);

    Device& device_;
    const EncoderSpec& spec_;
    WeightType cacheType_;
    std::vector<RotaryPosition> positions_;
    std::vector<float> hidden_;
    std::vector<float> queries_;
    std::unique_ptr<CacheStore> keysAndValues_; ///< Of the layer under way.
};

} // namespace parlor
