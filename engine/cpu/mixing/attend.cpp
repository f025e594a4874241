#include "engine/cpu/cpu_device.h"
#include "engine/cpu/mixing/heads.h"
#include "engine/cpu/mixing/key_value_cache.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace parlor {
namespace {

static_assert(cacheRowMultiple % TileProduct::columnMultiple == 0);

constexpr std::size_t spanSlots = 4 * pageSlots; ///< Scored between two steps of the softmax.
constexpr std::size_t tileRows = 96;             ///< Queries that share a pass over the keys.
constexpr std::size_t decodingTasks = 32;

/// Softmax sums for a tile's queries, over the slots seen so far: results = Σ exp(score − peak) × value, and total is
/// the same sum without the value.
struct Sums {
    const Kernels& kernels;
    Rows results;
    float* peaks;
    float* totals;

    static std::size_t floatsFor(std::size_t rows, std::size_t stride) { return rows * (stride + 2); }
    Sums(const Kernels& table, float* room, std::size_t rows, std::size_t stride)
        : kernels(table), results{room, rows, stride, stride}, peaks(room + rows * stride), totals(peaks + rows) {}

    void clear() const {
        std::fill_n(results.data, results.tokens * results.stride, 0.0F);
        std::fill_n(peaks, results.tokens, std::numeric_limits<float>::lowest());
        std::fill_n(totals, results.tokens, 0.0F);
    }

    void raisePeak(std::size_t row, float peak) const {
        if (peak <= peaks[row])
            return;
        if (totals[row] != 0) {
            const float shrink = std::exp(peaks[row] - peak);
            totals[row] *= shrink;
            kernels.scale(results[row].data(), results.width, shrink, nullptr, results[row].data(), false);
        }
        peaks[row] = peak;
    }

    void merge(const Sums& other) const {
        for (std::size_t row = 0; row < results.tokens; ++row) {
            raisePeak(row, other.peaks[row]);
            const float weight = std::exp(other.peaks[row] - peaks[row]);
            totals[row] += weight * other.totals[row];
            kernels.scale(other.results[row].data(), results.width, weight, nullptr, results[row].data(), true);
        }
    }
};

/// The queries of one key head's group, for a few positions. A row is a position and a head, with heads running
/// fastest.
class Tile {
public:
    Tile(const Kernels& kernels, const SequenceRows& sequence, const AttendOptions& options, std::size_t keyHead,
         Interval positions)
        : kernels_(kernels), sequence_(sequence), cache_(static_cast<const KeyValueCache&>(*sequence.cache)),
          layout_(cache_.layout()), options_(options), keyHead_(keyHead), positions_(positions),
          group_(options.heads / layout_.shape.heads) {}

    std::size_t rows() const { return positions_.size() * group_; }

    /// Sums over one of `splits` equal shares of what the tile sees. `room` holds the queries and a span's scores.
    void sum(const RotatedHeads& queries, std::size_t split, std::size_t splits, const Sums& sums, float* room,
             std::byte* scratch) const {
        const Rows scores{room, rows(), spanSlots, spanSlots};
        const Rows rotated{room + rows() * spanSlots, rows(), queryWidth(layout_), queryWidth(layout_)};
        Ring ring = layout_.ring;
        if (positions_.end <= ring.capacity)
            ring.sinks = 0; // Nothing is forgotten yet, so they are positions like any other.

        const auto add = [&](Interval seen, bool areSinks) {
            for (std::size_t row = 0; row < rows() && seen.size() > 0; ++row)
                takeQuery(queries, row, areSinks, rotated[row]);
            while (seen.size() > 0) {
                const std::size_t slot = layout_.ring.slotOf(seen.begin);
                const std::size_t count = std::min({seen.size(), spanSlots - slot % pageSlots, ring.slotCount - slot});
                const Span span{{seen.begin, seen.begin + count}, {slot, slot + count}};
                score(span, rotated, scores, scratch);
                for (std::size_t row = 0; row < rows(); ++row)
                    weigh(span, seenFrom(ring, positionOf(row), areSinks), scores[row].data(), sums, row);
                addValues(span, scores, sums, scratch);
                seen.begin += count;
            }
        };

        sums.clear();
        if (split == 0)
            add(seenFrom(ring, positions_.end - 1, true), true);
        const Interval recent{ring.recentSeenFrom(positions_.begin).begin, sequence_.horizonOf(positions_.end - 1)};
        const std::size_t share = roundUp(divideUp(recent.size(), splits), pageSlots);
        add({recent.begin + split * share, std::min(recent.end, recent.begin + (split + 1) * share)}, false);
    }

    void finish(const Sums& sums, const Rows& results) const {
        for (std::size_t row = 0; row < rows(); ++row) {
            float total = sums.totals[row];
            if (!options_.sinkLogits.empty())
                total += std::exp(floatsOf(options_.sinkLogits)[headOf(row)] - sums.peaks[row]);
            float* result = results[tensorRowOf(row)].data() + headOf(row) * options_.resultWidth;
            kernels_.scale(sums.results[row].data(), options_.resultWidth, 1 / total, nullptr, result, false);
            if (const Heads& gates = options_.gates; gates.width > 0) {
                float* gated = rowsOf(gates.tensor)[tensorRowOf(row)].data() + headOf(row) * gates.pitch;
                const bool isShared = gates.width == 1;
                kernels_.gate(Activation::Sigmoid, gated, nullptr, gates.width);
                kernels_.scale(result, options_.resultWidth, isShared ? *gated : 1, isShared ? nullptr : gated, result,
                               false);
            }
        }
    }

    static std::size_t queryWidth(const KeyValueLayout& layout) {
        return layout.shape.keyWidth > 0 ? layout.keyStride : layout.valueStride;
    }

private:
    /// Positions that lie in consecutive slots. Their scores are laid out from the start of the first slot's page.
    struct Span {
        Interval positions;
        Interval slots;

        std::size_t firstColumn() const { return slots.begin % pageSlots; }
    };

    Interval seenFrom(const Ring& ring, std::size_t position, bool areSinks) const {
        const std::size_t end = sequence_.horizonOf(position);
        return areSinks ? ring.sinksSeenFrom(end - 1) : Interval{ring.recentSeenFrom(position).begin, end};
    }

    std::size_t positionOf(std::size_t row) const { return positions_.begin + row / group_; }
    std::size_t headOf(std::size_t row) const { return keyHead_ * group_ + row % group_; }
    std::size_t tensorRowOf(std::size_t row) const {
        return sequence_.rows.begin + positionOf(row) - sequence_.position;
    }

    float scaleAt(std::size_t position) const {
        const ScoreGrowth& growth = options_.growth;
        if (growth.rate == 0)
            return options_.scale;
        const std::size_t periods = std::min(position, layout_.ring.capacity - 1) / growth.period;
        return options_.scale * (1 + growth.rate * std::log1p(static_cast<float>(periods)));
    }

    /// Stored keys are never turned again, so the sinks are scored from no further than the cache's capacity.
    void takeQuery(const RotatedHeads& queries, std::size_t row, bool isForSinks, std::span<float> query) const {
        const std::size_t angle = isForSinks && positionOf(row) >= layout_.ring.capacity
                                      ? sequence_.sinksAngle
                                      : sequence_.firstAngle + positionOf(row) - sequence_.position;
        takeRotated(kernels_, queries, tensorRowOf(row), headOf(row), angle, query.data());
        kernels_.scale(query.data(), queries.width(), scaleAt(positionOf(row)), nullptr, query.data(), false);
        std::ranges::fill(query.subspan(queries.width()), 0.0F);
    }

    void score(const Span& span, const Rows& queries, const Rows& scores, std::byte* scratch) const {
        const bool isLatent = layout_.shape.keyWidth == 0;
        const std::size_t page = span.slots.begin / pageSlots;
        kernels_.multiplyTile(
            {.left = queries.data,
             .leftStride = queries.stride,
             .right = isLatent ? cache_.values(keyHead_, page * pageSlots) : cache_.keys(keyHead_, page),
             .rightStride = cache_.keysAreColumns() ? pageSlots : queries.width,
             .rightType = layout_.type,
             .rows = rows(),
             .depth = queries.width,
             .columns = roundUp(span.slots.end - page * pageSlots, TileProduct::columnMultiple),
             .outputs = scores.overwrite(),
             .rightIsTransposed = !cache_.keysAreColumns()},
            scratch);
    }

    /// Turns one row's scores into weights: 0 for the positions that it does not see.
    void weigh(const Span& span, Interval seen, float* scores, const Sums& sums, std::size_t row) const {
        const auto columnOf = [&](std::size_t position) {
            return span.firstColumn() + std::clamp(position, span.positions.begin, span.positions.end) -
                   span.positions.begin;
        };
        const std::size_t first = columnOf(seen.begin);
        const std::size_t end = std::max(first, columnOf(seen.end));
        const std::size_t columns = roundUp(columnOf(span.positions.end), TileProduct::columnMultiple);
        if (const float cap = options_.softCap; cap > 0)
            for (std::size_t i = first; i < end; ++i)
                scores[i] = cap * std::tanh(scores[i] / cap);
        std::fill(scores, scores + first, -std::numeric_limits<float>::infinity());
        std::fill(scores + end, scores + columns, -std::numeric_limits<float>::infinity());

        float peak = sums.peaks[row];
        const float total = kernels_.exponentiate(scores, columns, peak);
        sums.raisePeak(row, peak);
        sums.totals[row] += total;
    }

    void addValues(const Span& span, const Rows& weights, const Sums& sums, std::byte* scratch) const {
        // A few rows go a page at a time, which stays in L1 between their passes.
        const std::size_t step = rows() < tileRows / 4 ? pageSlots : spanSlots;
        for (std::size_t done = 0; done < span.slots.size(); done += step)
            kernels_.multiplyTile({.left = weights.data + span.firstColumn() + done,
                                   .leftStride = weights.stride,
                                   .right = cache_.values(keyHead_, span.slots.begin + done),
                                   .rightStride = layout_.valueStride,
                                   .rightType = layout_.type,
                                   .rows = rows(),
                                   .depth = std::min(step, span.slots.size() - done),
                                   .columns = sums.results.width,
                                   .outputs = sums.results.accumulate()},
                                  scratch);
    }

    const Kernels& kernels_;
    const SequenceRows& sequence_;
    const KeyValueCache& cache_;
    const KeyValueLayout& layout_;
    const AttendOptions& options_;
    std::size_t keyHead_;
    Interval positions_;
    std::size_t group_;
};

/// Goes through the cache a few pages at a time with an online softmax, so the scores never leave the CPU's cache, and
/// all the heads that share a key head, for several tokens, share one pass over it.
void attendTo(Workspace& workspace, const SequenceRows& sequence, const RotatedHeads& queries,
              const AttendOptions& options, const Rows& results) {
    const KeyValueLayout& layout = static_cast<const KeyValueCache&>(*sequence.cache).layout();
    const Interval positions = sequence.positions();
    const std::size_t keyHeads = layout.shape.heads;
    const std::size_t group = options.heads / keyHeads;
    const std::size_t tileTokens = std::min(positions.size(), divideUp(tileRows, group));
    const std::size_t tilesPerHead = divideUp(positions.size(), tileTokens);
    const std::size_t tiles = keyHeads * tilesPerHead;
    const auto tileAt = [&](std::size_t index) {
        const std::size_t first = positions.begin + index % tilesPerHead * tileTokens;
        return Tile(workspace.kernels, sequence, options, index / tilesPerHead,
                    {first, std::min(positions.end, first + tileTokens)});
    };

    // Decoding has few tiles, so the context is split too: by its length alone, for the same result on any threads.
    const std::size_t context = std::min(positions.end, layout.ring.capacity);
    const std::size_t leastShare = tiles > 2 ? spanSlots : pageSlots;
    const std::size_t splits =
        tilesPerHead > 1 ? 1 : std::min(divideUp(context, leastShare), divideUp(decodingTasks, tiles));

    const Workspace::Scope scope(workspace, "scores and sums");
    const std::size_t rows = tileTokens * group;
    const std::size_t stride = roundUp(options.resultWidth, TileProduct::columnMultiple);
    const Rows rooms = workspace.takeForWorkers(rows * (spanSlots + Tile::queryWidth(layout)));
    const Rows sumRooms =
        workspace.takeRows(splits > 1 ? tiles * splits : workspace.pool().size(), Sums::floatsFor(rows, stride));
    workspace.reserveScratch(8 * std::max(layout.valueStride, Tile::queryWidth(layout))); // A span as floats.

    workspace.pool().forEach(tiles * splits, [&](std::size_t task, std::size_t worker) {
        const Tile tile = tileAt(task / splits);
        const Sums sums(workspace.kernels, sumRooms[splits > 1 ? task : worker].data(), tile.rows(), stride);
        tile.sum(queries, task % splits, splits, sums, rooms[worker].data(), workspace.scratch(worker));
        if (splits == 1)
            tile.finish(sums, results);
    });
    if (splits == 1)
        return;
    workspace.pool().forEach(tiles, [&](std::size_t index, std::size_t) {
        const Sums sums(workspace.kernels, sumRooms[index * splits].data(), rows, stride);
        for (std::size_t split = 1; split < splits; ++split)
            sums.merge(Sums(workspace.kernels, sumRooms[index * splits + split].data(), rows, stride));
        tileAt(index).finish(sums, results);
    });
}

} // namespace

Tensor CpuDevice::attend(const RotatedHeads& queries, const AttendOptions& options, Sequences sequences) {
    const Tensor results = makeTensor(queries.turned.tensor.rows, options.heads * options.resultWidth);
    for (const SequenceRows& sequence : sequences)
        if (sequence.rows.size() > 0)
            attendTo(workspace_, sequence, queries, options, rowsOf(results));
    return results;
}

} // namespace parlor
