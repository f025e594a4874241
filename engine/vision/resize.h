#pragma once

#include "engine/base/picture.h"

#include <stop_token>

namespace parlor {

struct Extent {
    std::size_t width = 0;
    std::size_t height = 0;

    std::size_t area() const { return width * height; }
    bool operator==(const Extent&) const = default;
};

enum class Filter { Bilinear, Bicubic, Lanczos };

/// The weights with which some neighbours, from the `first` on, make one new sample.
struct Taps {
    std::size_t first = 0;
    std::vector<double> weights = {};
};

/// For each of `to` samples. The filter widens where they are fewer than before, so that none is skipped.
std::vector<Taps> tapsFor(std::size_t from, std::size_t to, Filter filter);

/// Byte for byte what torchvision gives, and so what transformers shows a model. Throws Cancelled on request.
Pixels resize(Pixels pixels, Extent size, Filter filter, const std::stop_token& stop);

} // namespace parlor
