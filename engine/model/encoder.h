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

/// rows = ofSum(rows + after(block(before(rows))))
struct NormPlaces {
    std::optional<Norm> before;
    std::optional<Norm> after;
    std::optional<Norm> ofSum;
};

struct EncoderLayer {
    NormPlaces attentionNorms;
    Linear queryKeyValue;
    /// Each of one head.
    std::optional<Norm> queryNorm;
    std::optional<Norm> keyNorm;
    std::optional<Norm> valueNorm;
    Linear output;

    NormPlaces feedForwardNorms;
    FeedForward feedForward;

    /// For the query, key, value, output, gate, up and down matrices, which then have no biases; or empty.
    std::vector<Clamps> clamps;
};

/// Takes groups of rows through layers. A row sees all of its group. The work comes in small pieces, and nothing is
/// lost between two of them: a layer needs remember() for all the rows, and then finish() for all of them.
class Encoder {
public:
    /// The spec must outlive it. There is a row for each position. Without groups, they are all one.
    Encoder(Device& device, const EncoderSpec& spec, std::vector<RotaryPosition> positions, WeightType cacheType,
            std::vector<Interval> groups = {});

    std::span<float> numbersOf(Interval rows);

    void remember(const EncoderLayer& layer, Interval rows);
    void finish(const EncoderLayer& layer, Interval rows);

private:
    struct Group {
        Interval rows;
        Interval positions;                        ///< In its cache.
        std::unique_ptr<CacheStore> keysAndValues; ///< Of the layer under way.
    };

    std::vector<SequenceRows> sequencesIn(Interval rows);
    void addBlock(const NormPlaces& norms, const Tensor& change, const Tensor& hidden);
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
    std::vector<Group> groups_;
};

} // namespace parlor
