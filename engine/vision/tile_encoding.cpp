#include "engine/vision/tile_encoding.h"

#include "engine/base/arithmetic.h"

#include <algorithm>

namespace parlor {
namespace {

constexpr std::size_t pieceRows = 256;

Source through(const Tensor& tensor, const std::optional<Norm>& norm) {
    return {tensor, norm ? &*norm : nullptr};
}

/// The mean of each `count` rows.
std::vector<float> pooled(std::span<const float> rows, std::size_t width, std::size_t count) {
    std::vector<float> means(rows.size() / count);
    for (std::size_t row = 0; row < rows.size() / width; ++row)
        for (std::size_t i = 0; i < width; ++i)
            means[row / count * width + i] += rows[row * width + i] / static_cast<float>(count);
    return means;
}

} // namespace

TileEncoding::TileEncoding(Device& device, const TowerSpec& spec, const Tower& tower, Patches patches,
                           WeightType cacheType)
    : device_(device), spec_(spec), tower_(tower), patches_(std::move(patches)),
      encoder_(device, spec.encoder, patches_.positions(), cacheType) {
    const std::size_t tokens = patches_.count() / patchesInToken();
    rows_.resize((1 + tower.taps.size()) * tokens * tower.projector.layers.down.rows());
    addPieces(patches_.count(), [this](Interval rows) { embed(rows); });
    for (std::size_t index = 0; index < tower.layers.size(); ++index) {
        addPieces(patches_.count(), [this, index](Interval rows) { encoder_.remember(tower_.layers[index], rows); });
        addPieces(patches_.count(), [this, index](Interval rows) { encoder_.finish(tower_.layers[index], rows); });
        for (std::size_t tap = 0; tap < tower.taps.size(); ++tap)
            if (spec.tappedLayers[tap] == index)
                addPieces(tokens, [this, tap](Interval some) { project(tower_.taps[tap], 1 + tap, some); });
    }
    addPieces(tokens, [this](Interval some) { project(tower_.projector, 0, some); });
}

void TileEncoding::advance() {
    pieces_[done_]();
    ++done_;
}

void TileEncoding::addPieces(std::size_t count, const std::function<void(Interval)>& work) {
    const std::size_t pieces = divideUp(count, pieceRows);
    for (std::size_t piece = 0; piece < pieces; ++piece)
        pieces_.emplace_back([=] { work({count * piece / pieces, count * (piece + 1) / pieces}); });
}

void TileEncoding::embed(Interval patches) {
    const Device::Scope scope(device_, "patches");
    const Tensor pixels = device_.makeTensor(patches.size(), tower_.patchMatrices.front().columns());
    const Tensor rows = device_.makeTensor(patches.size(), spec_.encoder.width);
    device_.write(patches_.numbersOf(patches), pixels);
    for (const Linear& matrix : tower_.patchMatrices)
        device_.multiply(matrix, through(pixels, tower_.beforePatches), {rows, &matrix != tower_.patchMatrices.data()});
    if (tower_.afterPatches)
        device_.scale(through(rows, tower_.afterPatches), 1, into(rows));
    device_.read(rows, encoder_.numbersOf(patches));
    patches_.addPlaces(patches, encoder_.numbersOf(patches));
}

void TileEncoding::project(const Projector& projector, std::size_t plane, Interval tokens) {
    const Device::Scope scope(device_, "projector");
    const std::size_t width = spec_.encoder.width;
    const auto hidden = encoder_.numbersOf({tokens.begin * patchesInToken(), tokens.end * patchesInToken()});
    std::vector<float> numbers(hidden.begin(), hidden.end());
    if (projector.ofEachPatch) {
        const Tensor patches = device_.makeTensor(numbers.size() / width, width);
        device_.write(numbers, patches);
        device_.scale(through(patches, projector.ofEachPatch), 1, into(patches));
        device_.read(patches, numbers);
    }
    if (spec_.pools)
        numbers = pooled(numbers, width, patchesInToken());
    for (std::size_t i = 0; i < numbers.size() && !projector.scales.empty(); ++i)
        numbers[i] = numbers[i] * projector.scales[i % width] + projector.shifts[i % width];

    const Tensor merged = device_.makeTensor(tokens.size(), numbers.size() / tokens.size());
    const Tensor rows = device_.makeTensor(tokens.size(), projector.layers.down.rows());
    device_.write(numbers, merged);
    if (projector.layers.gate.parts.empty())
        device_.multiply(projector.layers.down, through(merged, projector.ofMerged), into(rows));
    else
        device_.feedForward(projector.layers, through(merged, projector.ofMerged), into(rows));
    const std::size_t first = plane * (patches_.count() / patchesInToken()) + tokens.begin;
    device_.read(rows, std::span(rows_).subspan(first * rows.width, tokens.size() * rows.width));
}

} // namespace parlor
