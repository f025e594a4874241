#include "engine/layers/rope.h"

#include <cmath>

namespace parlor {
namespace {

template <std::size_t Stride>
void turn(float* __restrict first, float* __restrict second, const float* cosines, std::size_t pairs) {
    const float* sines = cosines + pairs;
    for (std::size_t i = 0; i < pairs; ++i) {
        const float x = first[i * Stride];
        const float y = second[i * Stride];
        first[i * Stride] = x * cosines[i] - y * sines[i];
        second[i * Stride] = y * cosines[i] + x * sines[i];
    }
}

} // namespace

Rotations::Rotations(const Rope& rope, const CacheOptions& cache)
    : rope_(rope), lastPosition_(cache.capacity - 1), table_((cache.batch + 1) * 2 * rope.frequencies.size()) {
    computeRow(lastPosition_, 0);
}

void Rotations::prepare(Workspace& workspace, Interval positions, bool isLong) {
    if (isLong != isLong_ && !rope_.longFrequencies.empty()) {
        isLong_ = isLong;
        computeRow(lastPosition_, 0);
    }
    positions_ = positions;
    workspace.forEachToken(positions.size(),
                           [&](std::size_t token, std::size_t) { computeRow(positions.begin + token, token + 1); });
}

void Rotations::computeRow(std::size_t position, std::size_t row) {
    const std::vector<double>& frequencies = isLong_ ? rope_.longFrequencies : rope_.frequencies;
    const std::size_t pairs = frequencies.size();
    float* cosines = table_.data() + row * 2 * pairs;
    for (std::size_t i = 0; i < pairs; ++i) {
        // In double precision, since positions keep growing as the ring turns.
        const double angle = static_cast<double>(position) * frequencies[i];
        cosines[i] = static_cast<float>(rope_.gain * std::cos(angle));
        cosines[pairs + i] = static_cast<float>(rope_.gain * std::sin(angle));
    }
}

void Rotations::rotate(std::size_t position, float* head) const {
    const std::size_t pairs = rope_.frequencies.size();
    const std::size_t row = position >= positions_.begin ? position - positions_.begin + 1 : 0;
    const float* cosines = table_.data() + row * 2 * pairs;
    if (rope_.pairing == Rope::Pairing::Halves)
        turn<1>(head, head + pairs, cosines, pairs);
    else
        turn<2>(head, head + 1, cosines, pairs);
}

} // namespace parlor
