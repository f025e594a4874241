#include "engine/vulkan/caches.h"
#include "engine/vulkan/vulkan_device.h"

#include <fmt/core.h>

namespace parlor::vulkan {
namespace {

constexpr std::size_t mostHeadWidth = 1024; ///< As in the shader.
/// A workgroup takes no more positions than this. Some drivers cut a shader's loops short after 65,535 turns.
constexpr std::size_t longestStretch = 2048;
constexpr std::size_t shortestStretch = 128;
/// A few rows are split into stretches until there are about this many workgroups, to fill a GPU.
constexpr std::size_t enoughWorkgroups = 256;
/// Of one dispatch, which bounds the memory of their shares.
constexpr std::size_t mostRowStretches = 512;

HeadPart partOf(const Heads& heads, std::size_t firstRow) {
    if (heads.width == 0)
        return {};
    return {.numbers = addressOf(heads.tensor.slice({firstRow, heads.tensor.rows})),
            .norm = heads.norm != nullptr ? addressOf(heads.norm->weights) : 0,
            .stride = heads.tensor.stride,
            .pitch = heads.pitch,
            .width = heads.width,
            .epsilon = heads.norm != nullptr ? heads.norm->epsilon : 0};
}

/// With all but where they go.
HeadsCall callFor(const RotatedHeads& heads, const SequenceRows& rows) {
    if (heads.width() > mostHeadWidth)
        throw DeviceLost(fmt::format("A GPU takes heads of up to {} numbers, and the model's have {}.", mostHeadWidth,
                                     heads.width()));
    const Tensor& table = heads.rotation.table;
    return {.plain = partOf(heads.plain, rows.rows.begin),
            .turned = partOf(heads.turned, rows.rows.begin),
            .angles = addressOf(table) + rows.firstAngle * table.stride * sizeof(float),
            .angleStride = table.stride,
            .pairs = table.width / 2,
            .pairing = static_cast<int>(heads.rotation.pairing),
            .steadyRow = rows.rows.size()};
}

Kernel storing(WeightType type) {
    return {Shader::StoreHeads, {static_cast<std::size_t>(type)}};
}

/// How many rows from the first on see alike.
std::size_t alikeRows(const SequenceRows& rows) {
    std::size_t end = rows.positions().end;
    for (const Interval whole : rows.wholes)
        for (const std::size_t edge : {whole.begin, whole.end})
            end = edge > rows.position ? std::min(end, edge) : end;
    return end - rows.position;
}

} // namespace

Tensor VulkanDevice::angles(const Rope& rope, std::span<const RotaryPosition> positions) {
    // The angles need double precision, which many GPUs lack.
    const Tensor table = makeTensor(positions.size(), 2 * rope.frequencies.size());
    std::vector<float> numbers(table.rows * table.width);
    for (std::size_t row = 0; row < table.rows; ++row)
        writeAngles(rope, positions[row], std::span(numbers).subspan(row * table.width, table.width));
    write(numbers, table);
    return table;
}

void VulkanDevice::remember(const RotatedHeads& keys, const Heads& values, Sequences sequences) {
    for (const SequenceRows& rows : sequences) {
        auto& cache = static_cast<GpuKeysAndValues&>(*rows.cache);
        const KeyValueLayout& layout = cache.layout();
        const Address ring = cache.reach(rows.positions().end);
        const auto store = [&](HeadsCall call, std::size_t offset) {
            call.ring = ring + offset * sizeof(float);
            call.slotWords = cache.slotWords();
            call.headWords = cache.headWords();
            call.position = rows.position;
            call.sinks = layout.ring.sinks;
            call.slots = layout.ring.slotCount;
            queue_.dispatch(storing(layout.type), {layout.shape.heads, rows.rows.size()}, call);
        };
        store(callFor(keys, rows), 0);
        if (values.width > 0) {
            queue_.overlapNext();
            store(callFor({.plain = values}, rows), cache.keyWords());
        }
    }
}

Tensor VulkanDevice::attend(const RotatedHeads& queries, const AttendOptions& options, Sequences sequences) {
    const Tensor results = makeTensor(queries.turned.tensor.rows, options.heads * options.resultWidth);
    for (SequenceRows rest : sequences) {
        const Ring& ring = static_cast<GpuKeysAndValues&>(*rest.cache).layout().ring;
        while (rest.rows.size() > 0) {
            const std::size_t seen = std::min(rest.horizonOf(rest.positions().end - 1), ring.capacity);
            const auto operations =
                static_cast<double>(2 * seen * options.heads * (queries.width() + options.resultWidth));
            const std::size_t patientRows =
                std::max<std::size_t>(static_cast<std::size_t>(queue_.patience() / operations), 16);
            const std::size_t count =
                std::min({alikeRows(rest), patientRows, divideUp(mostRowStretches, divideUp(seen, longestStretch))});
            SequenceRows some = rest;
            some.rows.end = some.rows.begin + count;
            attendAlike(queries, options, some, results.slice(some.rows));
            if (count > 1 && !rest.isDraft)
                queue_.spend(operations * static_cast<double>(count));
            rest.rows.begin += count;
            rest.position += count;
            rest.firstAngle += count;
        }
    }
    return results;
}

void VulkanDevice::attendAlike(const RotatedHeads& queries, const AttendOptions& options, const SequenceRows& rows,
                               const Tensor& results) {
    const Scope scope(*this);
    auto& cache = static_cast<GpuKeysAndValues&>(*rows.cache);
    const KeyValueLayout& layout = cache.layout();
    const Ring& ring = layout.ring;
    const std::size_t count = rows.rows.size();
    const std::size_t horizon = rows.horizonOf(rows.positions().end - 1);
    const Address start = cache.reach(horizon);

    const std::size_t keyQuads = roundUp(queries.width(), runSize) / 4;
    const std::size_t valueQuads = roundUp(layout.shape.valueWidth, runSize) / 4;
    const std::size_t lanes = std::min(std::bit_ceil(valueQuads), groupThreads);
    const std::size_t teams = groupThreads / lanes;
    const std::size_t groupHeads = options.heads / layout.shape.heads;
    // Wide heads would need more registers and shared memory than a workgroup has.
    const std::size_t tile = count * groupHeads <= 4 || std::max(keyQuads, valueQuads) > groupThreads ? 4 : 8;
    const std::size_t tiles = divideUp(count * groupHeads, tile);
    const auto stretchesOf = [&](std::size_t positions) {
        const std::size_t wanted =
            std::min(enoughWorkgroups / (tiles * layout.shape.heads), positions / shortestStretch);
        return std::max({wanted, divideUp(positions, longestStretch), std::size_t{1}});
    };
    // Once the ring has wrapped, the sinks are seen from another angle than the rest.
    const std::size_t sinks = rows.positions().end > ring.capacity ? ring.sinks : 0;
    const std::size_t recentStretches = stretchesOf(std::min(horizon, ring.capacity));
    const std::size_t sinkStretches = sinks > 0 ? stretchesOf(sinks) : 0;
    const std::size_t shareCount = (recentStretches + sinkStretches) * teams;
    const std::size_t shareWidth = 4 * (valueQuads + 1);
    const Tensor shares = makeTensor(count, options.heads * shareCount * shareWidth);

    const auto attendTo = [&](bool areSinks) {
        const Tensor turned = makeTensor(count, options.heads * keyQuads * 4);
        HeadsCall turning = callFor(queries, rows);
        turning.ring = addressOf(turned);
        turning.slotWords = turned.stride;
        turning.headWords = keyQuads * 4;
        turning.slots = count;
        if (areSinks) {
            turning.steadyRow = ring.capacity - std::min(ring.capacity, rows.position);
            turning.steadyAngle = rows.sinksAngle - rows.firstAngle;
        }
        queue_.dispatch(storing(WeightType::F32), {options.heads, count}, turning);
        const std::size_t stretches = areSinks ? sinkStretches : recentStretches;
        queue_.dispatch({Shader::Attend, {static_cast<std::size_t>(layout.type), tile, keyQuads, valueQuads, lanes}},
                        {tiles, layout.shape.heads, stretches},
                        AttendCall{.queries = addressOf(turned),
                                   .ring = start,
                                   .shares = addressOf(shares),
                                   .rows = count,
                                   .groupHeads = groupHeads,
                                   .position = rows.position,
                                   .slotWords = cache.slotWords(),
                                   .headWords = cache.headWords(),
                                   .valueOffset = cache.keyWords(),
                                   .sinks = ring.sinks,
                                   .slots = ring.slotCount,
                                   .first = areSinks ? 0 : sinks,
                                   .span = areSinks ? UINT32_MAX : ring.capacity - sinks,
                                   .wholeEnd = rows.horizonOf(rows.position) > rows.position + 1 ? horizon : 0,
                                   .end = areSinks ? sinks : UINT32_MAX,
                                   .stretches = stretches,
                                   .firstShare = areSinks ? recentStretches * teams : 0,
                                   .shareCount = shareCount,
                                   .scale = options.scale,
                                   .softCap = options.softCap,
                                   .growthRate = options.growth.rate,
                                   .growthPeriod = options.growth.period,
                                   .lastGrowing = ring.capacity - 1});
    };
    attendTo(false);
    if (sinks > 0)
        attendTo(true);

    const HeadPart gates = partOf(options.gates, rows.rows.begin);
    queue_.dispatch({Shader::FinishAttending}, {options.heads, count},
                    FinishCall{.shares = addressOf(shares),
                               .outputs = addressOf(results),
                               .sinkLogits = addressOf(options.sinkLogits),
                               .gates = gates.numbers,
                               .width = options.resultWidth,
                               .shareWidth = shareWidth,
                               .shareCount = shareCount,
                               .outputStride = results.stride,
                               .gateStride = gates.stride,
                               .gatePitch = gates.pitch,
                               .gateStep = options.gates.width > 1});
}

} // namespace parlor::vulkan
