#pragma once

#include "engine/base/token.h"
#include "engine/cache/store.h"
#include "engine/device/rope.h"
#include "engine/device/weights.h"

#include <span>

/// What operations read, with the small steps that a device should do on the way rather than in a pass of their own.
namespace parlor {

/// Rows, and the norm that they go through first. A norm that is narrower than a row is applied to each part of it.
struct Source {
    Tensor tensor;
    const Norm* norm = nullptr;
};

/// The rows of a tensor that belong to one sequence. They stand at consecutive positions.
struct SequenceRows {
    CacheStore* cache = nullptr; ///< The layer's, from Device::makeCache().
    Interval rows = {};
    std::size_t position = 0; ///< Of the first row.
    /// Rows of a Rotation's table: for the first row, and for the last position below the cache's capacity. Later
    /// positions see the sinks from there.
    std::size_t firstAngle = 0;
    std::size_t sinksAngle = 0;
    bool isDraft = false; ///< Perhaps only its first rows will be committed.

    /// Ranges of positions that see one another, the later ones too. All of each have been remembered.
    std::span<const Interval> wholes = {};

    /// The position after the last that a row at this one sees.
    std::size_t horizonOf(std::size_t at) const {
        for (const Interval whole : wholes)
            if (whole.begin <= at && at < whole.end)
                return whole.end;
        return at + 1;
    }
    Interval positions() const { return {position, position + rows.size()}; }
};
using Sequences = std::span<const SequenceRows>;

struct RotaryPosition {
    std::size_t position = 0;
    bool isLong = false; ///< It is part of a sequence that uses LongRoPE's long frequencies.
    std::size_t row = 0; ///< This and the column are as in Rope::Axis.
    std::size_t column = 0;
};

/// A row of Device::angles().
void writeAngles(const Rope& rope, const RotaryPosition& at, std::span<float> numbers);

struct Rotation {
    Tensor table = {}; ///< From Device::angles(). It has no columns in a layer without RoPE.
    Rope::Pairing pairing = Rope::Pairing::Halves;
};

/// A vector for each head, in each row of a tensor.
struct Heads {
    Tensor tensor = {};
    std::size_t width = 0;
    std::size_t pitch = 0;      ///< The columns from one head's start to the next one's.
    const Norm* norm = nullptr; ///< Of one head.
};

/// Queries or keys. Each is a part that RoPE leaves alone, which may be empty, followed by a part that it turns.
struct RotatedHeads {
    Heads plain = {};
    Heads turned = {};
    Rotation rotation = {};

    std::size_t width() const { return plain.width + turned.width; }
};

/// The scores at position p are multiplied by 1 + rate × ln(1 + ⌊p / period⌋). Once a cache has wrapped, a token sees
/// no more than before, so p stops at the last position below its capacity.
struct ScoreGrowth {
    float rate = 0;
    std::size_t period = 1;
};

struct AttendOptions {
    std::size_t heads = 0;
    std::size_t resultWidth = 0;  ///< The leading part of each value that is summed.
    float scale = 1;              ///< Of the scores.
    float softCap = 0;            ///< 0 for none.
    WeightVector sinkLogits = {}; ///< For each head, a learned score that takes weight but has no value.
    ScoreGrowth growth = {};
    /// If there are any, each result is multiplied by their sigmoid, which overwrites them. A gate of one number serves
    /// its whole head.
    Heads gates = {};
};

struct Range {
    float least;
    float most;
};

struct LogitOptions {
    static constexpr std::size_t groupTokens = 32;

    float scale = 1;
    float softCap = 0; ///< 0 for none.
    /// The first token of each group that is wanted, rising. The other logits are then −∞. Empty for all.
    std::span<const Token> groups = {};
};

} // namespace parlor
