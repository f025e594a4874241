#include "engine/cpu/cpu_device.h"
#include "engine/cpu/mixing/recurrent_cache.h"
#include "engine/cpu/mixing/scan_inputs.h"

#include <array>

namespace parlor {
namespace {

/// Mamba-2's scan of one sequence, a chunk at a time, as three matrix products and one pass over the state. With
/// γ(s, t) the decay from token s to t, and S the state before the chunk:
///
///     yₜ = γ(0, t) qₜᵀS + Σ s≤t  γ(s, t) Δₛ (qₜ·kₛ) vₛ + skip × vₜ
///     S  ← γ(0, n) S    + Σ s    γ(s, n) Δₛ kₛ vₛᵀ
///
/// All the heads of a group have the same keys and queries, so those and their dot products are made first, and once.
class ChunkedScan {
public:
    ChunkedScan(Workspace& workspace, const SelectiveScan& weights, RecurrentCache& cache, const Rows& projected)
        : workspace_(workspace), kernels_(workspace.kernels), weights_(weights), spec_(weights.spec), cache_(cache),
          gates_(projected.columns(0, spec_.innerWidth())),
          logits_(projected.columns(projected.width - spec_.heads, spec_.heads)),
          stride_(roundUp(spec_.valueWidth, cacheRowMultiple)), chunks_(divideUp(projected.tokens, chunkTokens)),
          convolved_{weights.convolution, projected.columns(spec_.innerWidth(), spec_.convolvedWidth()),
                     cache.before().subspan(spec_.heads * spec_.keyWidth * stride_)} {}

    /// Writes the state after the projected tokens. Their results take the place of the gates.
    void run() {
        const Workspace::Scope scope(workspace_, "selective scan");
        shared_ = workspace_.takeRows(spec_.groups * chunks_, chunkTokens * (2 * spec_.keyWidth + chunkTokens));
        rooms_ = workspace_.takeForWorkers(std::max(spec_.keyWidth, chunkTokens * (2 * stride_ + chunkTokens)));
        workspace_.pool().forEach(shared_.tokens, [&](std::size_t task, std::size_t worker) {
            prepareGroup(task / chunks_, task % chunks_, worker);
        });
        workspace_.pool().forEach(spec_.heads, [&](std::size_t head, std::size_t worker) { scanHead(head, worker); });
    }

private:
    static constexpr std::size_t chunkTokens = 32;

    /// What the heads of a group share, for one chunk.
    struct Shared {
        Rows queries;
        Rows keyColumns; ///< [keyWidth][token]
        Rows overlaps;   ///< qₜ·kₛ at [t][s]
    };

    Shared sharedBy(std::size_t group, std::size_t chunk) const {
        const std::size_t count = std::min(chunkTokens, gates_.tokens - chunk * chunkTokens);
        const std::size_t size = chunkTokens * spec_.keyWidth;
        float* room = shared_[group * chunks_ + chunk].data();
        return {{room, count, spec_.keyWidth, spec_.keyWidth},
                {room + size, spec_.keyWidth, count, chunkTokens},
                {room + 2 * size, count, chunkTokens, chunkTokens}};
    }

    void prepareGroup(std::size_t group, std::size_t chunk, std::size_t worker) const {
        const std::size_t width = spec_.keyWidth;
        const std::size_t keys = spec_.innerWidth() + group * width;
        const std::size_t queries = keys + spec_.groups * width;
        const Shared shared = sharedBy(group, chunk);
        const std::span<float> key = rooms_[worker].first(width);
        std::fill_n(shared.keyColumns.data, width * chunkTokens, 0.0F);
        for (std::size_t t = 0; t < shared.queries.tokens; ++t) {
            mix(chunk * chunkTokens + t, queries, shared.queries[t]);
            mix(chunk * chunkTokens + t, keys, key);
            for (std::size_t i = 0; i < width; ++i)
                shared.keyColumns.data[i * chunkTokens + t] = key[i];
        }
        multiply(shared.queries, shared.keyColumns.data, chunkTokens, shared.overlaps.overwrite(), worker);
        if (chunk == 0)
            for (const std::size_t first : {keys, queries})
                remember(first, width);
    }

    void scanHead(std::size_t head, std::size_t worker) const {
        const std::size_t width = spec_.valueWidth;
        const std::size_t matrixSize = spec_.keyWidth * stride_;
        const Rows gates = gates_.columns(head * width, width);
        const Rows values{rooms_[worker].data(), chunkTokens, width, stride_};
        const Rows results{values.data + chunkTokens * stride_, chunkTokens, width, stride_};
        float* mixture = results.data + chunkTokens * stride_; // What yₜ takes of vₛ, at [t][s].
        if (width < stride_)
            std::fill(values.data, results.data, 0.0F); // The padding enters the state.

        const float* before = cache_.before().data() + head * matrixSize;
        float* after = cache_.after().data() + head * matrixSize;
        for (std::size_t chunk = 0; chunk < chunks_; ++chunk, before = after) {
            const Shared shared = sharedBy(head / (spec_.heads / spec_.groups), chunk);
            const std::size_t first = chunk * chunkTokens;
            const std::size_t count = shared.queries.tokens;
            multiply(shared.queries, before, stride_, results.overwrite(), worker);

            float sinceStart = 1;
            std::array<float, chunkTokens> since{}; // γ(s, t) Δₛ for each s; 0 for the tokens still to come.
            for (std::size_t t = 0; t < count; ++t) {
                mix(first + t, head * width, values[t]);
                gates.prefetch(first + t);
                const float step = softplus(logits_[first + t][head] + floatsOf(weights_.stepBiases)[head]);
                const float decay = zeroIfNegligible(std::exp(floatsOf(weights_.decayRates)[head] * step));
                sinceStart = zeroIfNegligible(sinceStart * decay);
                for (float& share : since)
                    share = zeroIfNegligible(share * decay);
                since[t] = step;
                std::ranges::transform(since, shared.overlaps[t], mixture + t * chunkTokens, std::multiplies());
                mixture[t * chunkTokens + t] += floatsOf(weights_.skips)[head];
                scale(results[t], sinceStart);
            }
            multiply({mixture, count, count, chunkTokens}, values.data, stride_, results.accumulate(), worker);
            for (std::size_t t = 0; t < count; ++t) {
                kernels_.gate(Activation::Silu, gates[first + t].data(), results[t].data(), width);
                scale(values[t], since[t]);
            }
            kernels_.scale(before, matrixSize, sinceStart, nullptr, after, false);
            multiply(shared.keyColumns, values.data, stride_, {after, stride_, true}, worker);
        }
        remember(head * width, width);
    }

    /// Subnormal numbers are slow, and the product of two that are above this bound is never one.
    static float zeroIfNegligible(float share) { return share < 1e-18F ? 0 : share; }

    /// The convolution and SiLU, for as many channels as `mixed` holds.
    void mix(std::size_t token, std::size_t firstChannel, std::span<float> mixed) const {
        convolved_.inputs.columns(firstChannel, mixed.size()).prefetch(token + 2);
        convolved_.apply(kernels_, token, {firstChannel, firstChannel + mixed.size()}, mixed.data());
        kernels_.gate(Activation::Silu, mixed.data(), nullptr, mixed.size());
    }

    void remember(std::size_t firstChannel, std::size_t count) const {
        convolved_.remember({firstChannel, firstChannel + count}, cache_.after().last(convolved_.history.size()));
    }

    void multiply(const Rows& left, const float* right, std::size_t columns, const Outputs& outputs,
                  std::size_t worker) const {
        kernels_.multiplyTile({left.data, left.stride, reinterpret_cast<const std::byte*>(right), columns,
                               WeightType::F32, left.tokens, left.width, columns, outputs},
                              workspace_.scratch(worker));
    }

    void scale(std::span<float> row, float factor) const {
        kernels_.scale(row.data(), row.size(), factor, nullptr, row.data(), false);
    }

    Workspace& workspace_;
    const Kernels& kernels_;
    const SelectiveScan& weights_;
    const Mamba2Spec& spec_;
    RecurrentCache& cache_;
    Rows gates_;
    Rows logits_;
    std::size_t stride_; ///< Of the state's rows.
    std::size_t chunks_;
    Convolved convolved_;
    Rows shared_; ///< A row for each chunk of each group.
    Rows rooms_;  ///< A row for each worker.
};

} // namespace

Tensor CpuDevice::scan(const SelectiveScan& weights, const Tensor& inputs, Sequences sequences) {
    const auto advance = [this, &weights](RecurrentCache& cache, const Rows& rows) {
        ChunkedScan(workspace_, weights, cache, rows).run();
    };
    for (const SequenceRows& sequence : sequences) {
        auto& cache = static_cast<RecurrentCache&>(*sequence.cache);
        const Rows rows = rowsOf(inputs.slice(sequence.rows));
        cache.stage(rows, sequence.isDraft, advance);
        advance(cache, rows);
    }
    return inputs.columns(0, weights.spec.innerWidth());
}

} // namespace parlor
