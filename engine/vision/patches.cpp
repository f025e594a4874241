#include "engine/vision/patches.h"

#include "engine/base/fail.h"

#include <algorithm>
#include <cmath>

namespace parlor {
namespace {

std::vector<Taps> cornerAlignedTaps(std::size_t from, std::size_t to) {
    std::vector<Taps> all;
    for (std::size_t index = 0; index < to; ++index) {
        const double at =
            static_cast<double>(index * (from - 1)) / static_cast<double>(std::max<std::size_t>(to - 1, 1));
        const double past = at - std::floor(at);
        all.push_back({static_cast<std::size_t>(at), past > 0 ? std::vector{1 - past, past} : std::vector{1.0}});
    }
    return all;
}

std::size_t sideOf(const Matrix& places) {
    return static_cast<std::size_t>(std::sqrt(places.rows));
}

} // namespace

Patches::Patches(const TowerSpec& spec, const Tower& tower, const Pixels& picture, const PictureTile& tile)
    : spec_(spec), tower_(tower), pixels_{tile.size.width, tile.size.height},
      grid_{tile.size.width / spec.patchSide, tile.size.height / spec.patchSide} {
    for (std::size_t y = tile.top; y < tile.top + tile.size.height; ++y) {
        const std::uint8_t* row = &picture.bytes[3 * (y * picture.width + tile.left)];
        pixels_.bytes.insert(pixels_.bytes.end(), row, row + 3 * tile.size.width);
    }
    const auto taps = [&](std::size_t patches) {
        return spec.places == TowerSpec::Places::CornerAligned
                   ? cornerAlignedTaps(sideOf(tower.places), patches)
                   : tapsFor(sideOf(tower.places), patches, Filter::Bilinear);
    };
    if (spec.places != TowerSpec::Places::EachAxis) {
        down_ = taps(grid_.height);
        across_ = taps(grid_.width);
    } else if (2 * std::max(grid_.width, grid_.height) > tower.places.rows) {
        fail("The picture is too long and narrow for this model.");
    }
}

RotaryPosition Patches::positionOf(std::size_t patch) const {
    const std::size_t side = spec_.mergedSide;
    const std::size_t token = patch / (side * side);
    const std::size_t tokensAcross = grid_.width / side;
    return {.row = token / tokensAcross * side + patch / side % side,
            .column = token % tokensAcross * side + patch % side};
}

std::vector<RotaryPosition> Patches::positions() const {
    std::vector<RotaryPosition> all(count());
    for (std::size_t patch = 0; patch < all.size(); ++patch)
        all[patch] = positionOf(patch);
    return all;
}

std::vector<float> Patches::numbersOf(Interval patches) const {
    const std::size_t side = spec_.patchSide;
    const std::size_t area = side * side;
    std::vector<float> numbers(patches.size() * 3 * area * tower_.frames);
    for (std::size_t patch = patches.begin; patch < patches.end; ++patch) {
        const RotaryPosition at = positionOf(patch);
        float* const row = &numbers[(patch - patches.begin) * 3 * area * tower_.frames];
        for (std::size_t pixel = 0; pixel < area; ++pixel) {
            const std::size_t y = at.row * side + pixel / side;
            const std::size_t x = at.column * side + pixel % side;
            for (std::size_t colour = 0; colour < 3; ++colour) {
                const float share = static_cast<float>(pixels_.bytes[3 * (y * pixels_.width + x) + colour]) / 255;
                for (std::size_t frame = 0; frame < tower_.frames; ++frame)
                    row[spec_.coloursLieTogether ? 3 * pixel + colour
                                                 : (colour * tower_.frames + frame) * area + pixel] =
                        (share - spec_.mean[colour]) / spec_.deviation[colour];
            }
        }
    }
    return numbers;
}

void Patches::addPlaces(Interval patches, std::span<float> rows) const {
    const Matrix& table = tower_.places;
    std::vector<float> learnt(table.columns);
    for (std::size_t patch = patches.begin; patch < patches.end; ++patch) {
        const auto add = [&](std::size_t entry, double weight) {
            if (weight == 0)
                return;
            decodeRow(table, entry, 0, table.columns, learnt.data());
            for (std::size_t i = 0; i < learnt.size(); ++i)
                rows[(patch - patches.begin) * learnt.size() + i] += static_cast<float>(weight) * learnt[i];
        };
        const RotaryPosition at = positionOf(patch);
        if (spec_.places == TowerSpec::Places::EachAxis) {
            add(tower_.axesAlternate ? 2 * at.column : at.column, 1);
            add(tower_.axesAlternate ? 2 * at.row + 1 : table.rows / 2 + at.row, 1);
            continue;
        }
        const Taps& down = down_[at.row];
        const Taps& across = across_[at.column];
        for (std::size_t y = 0; y < down.weights.size(); ++y)
            for (std::size_t x = 0; x < across.weights.size(); ++x)
                add((down.first + y) * sideOf(table) + across.first + x, down.weights[y] * across.weights[x]);
    }
}

} // namespace parlor
