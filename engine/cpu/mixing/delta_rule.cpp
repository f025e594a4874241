#include "engine/cpu/mixing/delta_rule.h"

#include <algorithm>

namespace parlor {
namespace {

constexpr float negligible = 1e-20F; ///< A decay below this becomes 0, before it can breed slow subnormal numbers.

float* end(const Rows& rows) {
    return rows.data + rows.tokens * rows.stride;
}

} // namespace

std::size_t DeltaRule::roomFor(std::size_t keyWidth, std::size_t stride) {
    return chunkTokens * (3 * stride + 3 * keyWidth + 2 * chunkTokens);
}

DeltaRule::DeltaRule(const Kernels& kernels, std::size_t keyWidth, std::size_t valueWidth, std::size_t stride,
                     float* room, std::byte* scratch)
    : kernels_(kernels), scratch_(scratch), reads_{room, 2 * chunkTokens, stride, stride},
      overlaps_{end(reads_), 2 * chunkTokens, chunkTokens, chunkTokens},
      keyColumns_{end(overlaps_), keyWidth, chunkTokens, chunkTokens},
      values_{end(keyColumns_), chunkTokens, valueWidth, stride},
      probes_{end(values_), 2 * chunkTokens, keyWidth, keyWidth} {}

DeltaRule::Chunk DeltaRule::open(std::size_t tokens) const {
    return {
        .keys = probes_.first(tokens), .queries = probes_.from(tokens).first(tokens), .values = values_.first(tokens)};
}

Rows DeltaRule::advance(const Chunk& chunk, const float* before, float* after) const {
    const std::size_t count = chunk.keys.tokens;
    const std::size_t keyWidth = probes_.width;
    const std::size_t stride = reads_.stride;
    if (count < chunkTokens)
        std::fill(keyColumns_.data, end(keyColumns_), 0.0F);
    for (std::size_t t = 0; t < count; ++t)
        for (std::size_t i = 0; i < keyWidth; ++i)
            keyColumns_.data[i * chunkTokens + t] = chunk.keys[t][i];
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
        scale(reads_[t], -chunk.betas[t] * sinceStart, delta);
        scale(chunk.values[t], chunk.betas[t], delta, true);
        if (t > 0)
            multiply(overlaps_.from(t), 1, t, reads_.data, stride, reads_.from(t).accumulate());
        scale(results[t], sinceStart, results[t].data());
    }
    multiply(overlaps_.from(count), count, count, reads_.data, stride, results.accumulate());

    for (std::size_t t = 0; t < count; ++t)
        scale(reads_[t], since[t], reads_[t].data());
    scale({before, keyWidth * stride}, sinceStart, after);
    multiply(keyColumns_, keyWidth, count, reads_.data, stride, {after, stride, true});
    return results;
}

void DeltaRule::multiply(const Rows& left, std::size_t rows, std::size_t depth, const float* right, std::size_t columns,
                         const Outputs& outputs) const {
    kernels_.multiplyTile({left.data, left.stride, reinterpret_cast<const std::byte*>(right), columns, WeightType::F32,
                           rows, depth, columns, outputs},
                          scratch_);
}

void DeltaRule::scale(std::span<const float> values, float factor, float* to, bool accumulate) const {
    kernels_.scale(values.data(), values.size(), factor, nullptr, to, accumulate);
}

} // namespace parlor
