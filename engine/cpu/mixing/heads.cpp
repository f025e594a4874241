#include "engine/cpu/mixing/heads.h"

#include "engine/cpu/cpu_device.h"
#include "engine/cpu/mixing/key_value_cache.h"

#include <algorithm>
#include <cmath>

namespace parlor {
namespace {

template <std::size_t Stride>
void turn(float* __restrict first, float* __restrict second, const float* cosines, const float* sines,
          std::size_t pairs) {
    for (std::size_t i = 0; i < pairs; ++i) {
        const float x = first[i * Stride];
        const float y = second[i * Stride];
        first[i * Stride] = x * cosines[i] - y * sines[i];
        second[i * Stride] = y * cosines[i] + x * sines[i];
    }
}

void takeHead(const Kernels& kernels, const Heads& heads, std::size_t row, std::size_t head, float* to) {
    if (heads.width == 0)
        return;
    const Rows rows = rowsOf(heads.tensor).columns(head * heads.pitch, heads.width);
    rows.prefetch(row + 2);
    if (heads.norm != nullptr)
        normalize(kernels, *heads.norm, rows[row].data(), to);
    else
        std::ranges::copy(rows[row], to);
}

void encodeForCache(const Kernels& kernels, WeightType type, std::span<const float> numbers, std::byte* encoded) {
    if (type == WeightType::F16)
        kernels.encodeHalves(numbers.data(), numbers.size(), encoded);
    else
        traits(type).encode(numbers.data(), numbers.size(), encoded);
}

} // namespace

void takeRotated(const Kernels& kernels, const RotatedHeads& heads, std::size_t row, std::size_t head,
                 std::size_t angle, float* to) {
    float* turned = to + heads.plain.width;
    takeHead(kernels, heads.plain, row, head, to);
    takeHead(kernels, heads.turned, row, head, turned);
    const std::size_t pairs = heads.rotation.table.width / 2;
    if (pairs == 0)
        return;
    const float* cosines = rowsOf(heads.rotation.table)[angle].data();
    const float* sines = cosines + pairs;
    if (heads.rotation.pairing == Rope::Pairing::Halves)
        turn<1>(turned, turned + pairs, cosines, sines, pairs);
    else if (heads.rotation.pairing == Rope::Pairing::Adjacent)
        turn<2>(turned, turned + 1, cosines, sines, pairs);
    else
        for (const std::size_t first : {std::size_t{0}, pairs / 2})
            turn<1>(turned + 2 * first, turned + 2 * first + pairs / 2, cosines + first, sines + first, pairs / 2);
}

Tensor CpuDevice::angles(const Rope& rope, std::span<const RotaryPosition> positions) {
    const std::size_t pairs = rope.frequencies.size();
    const Tensor table = makeTensor(positions.size(), 2 * pairs);
    workspace_.forEachToken(
        positions.size(), [&](std::size_t row, std::size_t) { writeAngles(rope, positions[row], rowsOf(table)[row]); });
    return table;
}

void CpuDevice::remember(const RotatedHeads& keys, const Heads& values, Sequences sequences) {
    for (const SequenceRows& sequence : sequences) {
        const Workspace::Scope scope(workspace_, "cache writes");
        auto& cache = static_cast<KeyValueCache&>(*sequence.cache);
        const KeyValueLayout& layout = cache.layout();
        const std::size_t count = layout.keyStride + layout.valueStride;
        const std::size_t tokens = sequence.rows.size();
        const std::size_t chunks = divideUp(tokens, pageSlots);
        const Rows rooms = workspace_.takeForWorkers(2 * count);

        // By head, as attend() goes, so that a thread finds what it wrote in its own cache.
        pool().forEach(layout.shape.heads * chunks, [&](std::size_t task, std::size_t worker) {
            const std::size_t head = task / chunks;
            const std::size_t first = task % chunks * pageSlots;
            const std::span<float> padded = rooms[worker].first(count);
            auto* encoded = reinterpret_cast<std::byte*>(padded.data() + count);
            std::ranges::fill(padded, 0.0F);
            for (std::size_t token = first; token < std::min(tokens, first + pageSlots); ++token) {
                // A latent cache has no room for keys, so there the key lands where the value goes.
                const std::size_t row = sequence.rows.begin + token;
                takeRotated(kernels(), keys, row, head, sequence.firstAngle + token, padded.data());
                takeHead(kernels(), values, row, head, padded.data() + layout.keyStride);
                encodeForCache(kernels(), layout.type, padded, encoded);
                cache.store(sequence.position + token, head, encoded,
                            encoded + rowBytes(layout.type, layout.keyStride));
            }
        });
    }
}

} // namespace parlor
