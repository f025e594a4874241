#include "engine/layers/gated_delta.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace parlor {
namespace {

constexpr std::size_t chunkTokens = 16;
constexpr float negligible = 1e-20F; ///< A decay below this becomes 0, before it can breed slow subnormal numbers.

float softplus(float x) {
    return x > 20 ? x : std::log1p(std::exp(x));
}

void scaleTo(std::span<const float> values, float factor, float* scaled) {
    for (std::size_t i = 0; i < values.size(); ++i)
        scaled[i] = values[i] * factor;
}

void scaleToLength(const Kernels& kernels, std::span<float> values, float length) {
    scaleTo(values, length / std::sqrt(kernels.sumOfSquares(values.data(), values.size()) + 1e-6F), values.data());
}

/// One head's tokens in a chunk.
struct Chunk {
    Rows queries;
    Rows keys;
    Rows values;
    std::array<float, chunkTokens> alphas = {};
    std::array<float, chunkTokens> betas = {};
};

/// The delta rule for a chunk at once, as a few matrix products and one pass over the state. With γ(s, t) the decay
/// from token s to t, and S the state before the chunk:
///
///     δₜ      = βₜ (vₜ − γ(0, t) kₜᵀS − Σ s<t  γ(s, t) (kₜ·kₛ) δₛ)
///     resultₜ =          γ(0, t) qₜᵀS + Σ s≤t  γ(s, t) (qₜ·kₛ) δₛ
///     S       ←          γ(0, n) S    + Σ s    γ(s, n) kₛ δₛᵀ
class DeltaRule {
public:
    static std::size_t roomFor(std::size_t keyWidth, std::size_t stride) {
        return chunkTokens * (2 * stride + 3 * keyWidth + 2 * chunkTokens);
    }

    DeltaRule(const Kernels& kernels, std::size_t keyWidth, std::size_t stride, float* room, std::byte* scratch)
        : kernels_(kernels), scratch_(scratch), reads_{room, 2 * chunkTokens, stride, stride},
          overlaps_{end(reads_), 2 * chunkTokens, chunkTokens, chunkTokens},
          keyColumns_{end(overlaps_), keyWidth, chunkTokens, chunkTokens},
          probes_{end(keyColumns_), 2 * chunkTokens, keyWidth, keyWidth} {}

    /// `before` may be `after`. Returns the results.
    Rows advance(const Chunk& chunk, const float* before, float* after) const {
        const std::size_t count = chunk.keys.tokens;
        const std::size_t keyWidth = probes_.width;
        const std::size_t stride = reads_.stride;
        if (count < chunkTokens)
            std::fill(keyColumns_.data, end(keyColumns_), 0.0F);
        for (std::size_t t = 0; t < count; ++t) {
            std::ranges::copy(chunk.keys[t], probes_[t].data());
            std::ranges::copy(chunk.queries[t], probes_[count + t].data());
            for (std::size_t i = 0; i < keyWidth; ++i)
                keyColumns_[i][t] = chunk.keys[t][i];
        }
        // The keys' rows first, then the queries'. The reads become the deltas and the results in place.
        multiply(probes_, 2 * count, keyWidth, before, stride, reads_.overwrite());
        multiply(probes_, 2 * count, keyWidth, keyColumns_.data, chunkTokens, overlaps_.overwrite());
        const Rows results{reads_[count].data(), count, chunk.values.width, stride};

        float sinceStart = 1;
        std::array<float, chunkTokens> since{}; // γ(s, t) for each s; 0 for the tokens still to come.
        for (std::size_t t = 0; t < count; ++t) {
            const auto decayed = [&](float decay) { return decay < negligible ? 0 : decay * chunk.alphas[t]; };
            sinceStart = decayed(sinceStart);
            std::ranges::transform(since, since.begin(), decayed);
            since[t] = 1;
            for (std::size_t s = 0; s < chunkTokens; ++s) {
                overlaps_[t][s] *= -chunk.betas[t] * since[s];
                overlaps_[count + t][s] *= since[s];
            }
            float* delta = reads_[t].data();
            for (std::size_t i = 0; i < results.width; ++i)
                delta[i] = chunk.betas[t] * (chunk.values[t][i] - sinceStart * delta[i]);
            if (t > 0)
                multiply(overlaps_.from(t), 1, t, reads_.data, stride, reads_.from(t).accumulate());
            scaleTo(results[t], sinceStart, results[t].data());
        }
        multiply(overlaps_.from(count), count, count, reads_.data, stride, results.accumulate());

        for (std::size_t t = 0; t < count; ++t)
            scaleTo(reads_[t], since[t], reads_[t].data());
        scaleTo({before, keyWidth * stride}, sinceStart, after);
        multiply(keyColumns_, keyWidth, count, reads_.data, stride, {after, stride, true});
        return results;
    }

private:
    static float* end(const Rows& rows) { return rows.data + rows.tokens * rows.stride; }

    void multiply(const Rows& left, std::size_t rows, std::size_t depth, const float* right, std::size_t columns,
                  const Outputs& outputs) const {
        kernels_.multiplyTile({left.data, left.stride, reinterpret_cast<const std::byte*>(right), columns,
                               WeightType::F32, rows, depth, columns, outputs},
                              scratch_);
    }

    const Kernels& kernels_;
    std::byte* scratch_;
    Rows reads_;
    Rows overlaps_;
    Rows keyColumns_;
    Rows probes_;
};

} // namespace

std::size_t GatedDelta::matrixSize() const {
    return spec.keyWidth * roundUp(spec.valueWidth, TileProduct::columnMultiple);
}

std::unique_ptr<LayerCache> GatedDelta::makeCache(const CacheOptions& /*options*/) const {
    return std::make_unique<RecurrentCache>(stateSize());
}

std::size_t GatedDelta::cacheBytes(const CacheOptions& /*options*/) const {
    return RecurrentCache::bytesFor(stateSize());
}

void GatedDelta::run(const MixerPass& pass, const Source& source, const Outputs& outputs) const {
    Workspace& workspace = pass.workspace;
    const Workspace::Scope scope(workspace, "gated delta");
    auto& cache = static_cast<RecurrentCache&>(pass.cache);
    const Rows projected = multiply(workspace, input, source);
    if (pass.isDraft)
        projected.copyTo(cache.draftInputs());
    const Rows results = advance(workspace, cache, projected);
    if (pass.outputTokens > 0)
        multiply(workspace, output, Source{results.last(pass.outputTokens)}, outputs);
}

void GatedDelta::shorten(Workspace& workspace, LayerCache& cache, std::size_t tokens) const {
    const Workspace::Scope scope(workspace, "gated delta");
    auto& state = static_cast<RecurrentCache&>(cache);
    advance(workspace, state, {state.draftInputs().data(), tokens, input.rows(), input.rows()});
}

Rows GatedDelta::advance(Workspace& workspace, RecurrentCache& cache, const Rows& projected) const {
    const Kernels& kernels = workspace.kernels;
    const std::size_t tokens = projected.tokens;
    const Rows unmixed = projected.columns(0, spec.convolvedWidth());
    const Rows results = projected.columns(unmixed.width, spec.valueHeads * spec.valueWidth); // Their gates, so far.
    const Rows logits = projected.columns(unmixed.width + results.width, 2 * spec.valueHeads);

    const Rows mixed = workspace.takeRows(tokens, unmixed.width);
    const auto history = cache.before().last(convolution.historySize());
    workspace.forEachToken(tokens, [&](std::size_t token, std::size_t) {
        convolution.apply(unmixed, history, token, mixed[token].data());
        kernels.gate(Activation::Silu, mixed[token].data(), nullptr, mixed.width);
        for (std::size_t head = 0; head < 2 * spec.keyHeads; ++head)
            scaleToLength(kernels, mixed[token].subspan(head * spec.keyWidth, spec.keyWidth),
                          head < spec.keyHeads ? 1 / std::sqrt(static_cast<float>(spec.keyWidth)) : 1);
    });
    convolution.remember(unmixed, history, cache.after().last(history.size()));

    const std::size_t stride = matrixSize() / spec.keyWidth;
    const Rows rooms = workspace.takeForWorkers(DeltaRule::roomFor(spec.keyWidth, stride));
    workspace.pool().forEach(spec.valueHeads, [&](std::size_t head, std::size_t worker) {
        const DeltaRule rule(kernels, spec.keyWidth, stride, rooms[worker].data(), workspace.scratch(worker));
        const std::size_t keyHead =
            spec.keyHeadsRepeat ? head % spec.keyHeads : head / (spec.valueHeads / spec.keyHeads);
        const float* before = cache.before().data() + head * matrixSize();
        float* after = cache.after().data() + head * matrixSize();

        for (std::size_t first = 0; first < tokens; first += chunkTokens, before = after) {
            const Rows rows = mixed.from(first).first(std::min(chunkTokens, tokens - first));
            Chunk chunk{.queries = rows.columns(keyHead * spec.keyWidth, spec.keyWidth),
                        .keys = rows.columns((spec.keyHeads + keyHead) * spec.keyWidth, spec.keyWidth),
                        .values =
                            rows.columns(2 * spec.keyHeads * spec.keyWidth + head * spec.valueWidth, spec.valueWidth)};
            for (std::size_t t = 0; t < rows.tokens; ++t) {
                const auto logit = logits[first + t];
                chunk.betas[t] = 1 / (1 + std::exp(-logit[head]));
                chunk.alphas[t] =
                    std::exp(decayRates[head] * softplus(logit[spec.valueHeads + head] + decayBiases[head]));
            }
            const Rows ungated = rule.advance(chunk, before, after);
            for (std::size_t t = 0; t < rows.tokens; ++t) {
                resultNorm.apply(kernels, ungated[t], ungated[t].data());
                kernels.gate(Activation::Silu, results[first + t].data() + head * spec.valueWidth, ungated[t].data(),
                             spec.valueWidth);
            }
        }
    });
    return results;
}

} // namespace parlor
