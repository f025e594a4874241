#include "engine/vision/resize.h"

#include "engine/base/error.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace parlor {
namespace {

constexpr std::size_t channels = 3;

double reachOf(Filter filter) {
    return filter == Filter::Bilinear ? 1 : filter == Filter::Bicubic ? 2 : 3;
}

double weightAt(Filter filter, double x) {
    const auto sinc = [](double y) { return y == 0 ? 1 : std::sin(std::numbers::pi * y) / (std::numbers::pi * y); };
    if (x >= reachOf(filter))
        return 0;
    if (filter == Filter::Bilinear)
        return 1 - x;
    if (filter == Filter::Lanczos)
        return sinc(x) * sinc(x / 3);
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : ((-0.5 * x + 2.5) * x - 4) * x + 2; // Catmull-Rom.
}

/// Taps in fixed point, with as many bits as leave the largest weight within 16.
class WholeTaps {
public:
    WholeTaps(std::size_t from, std::size_t to, Filter filter) {
        const std::vector<Taps> exact = tapsFor(from, to, filter);
        double largest = 0;
        for (const Taps& taps : exact)
            largest = std::max(largest, std::ranges::max(taps.weights));
        while (bits_ < 22 && std::lround(std::ldexp(largest, bits_ + 1)) <= INT16_MAX)
            ++bits_;
        for (const Taps& taps : exact) {
            firsts.push_back(taps.first);
            auto& whole = weights.emplace_back();
            for (const double weight : taps.weights)
                whole.push_back(static_cast<std::int16_t>(std::lround(std::ldexp(weight, bits_))));
        }
    }

    std::uint8_t toByte(std::int32_t sum) const {
        return static_cast<std::uint8_t>(std::clamp((sum + (1 << (bits_ - 1))) >> bits_, 0, 255));
    }

    std::vector<std::size_t> firsts;
    std::vector<std::vector<std::int16_t>> weights;

private:
    int bits_ = 1;
};

Pixels resizeRows(const Pixels& from, std::size_t width, Filter filter, const std::stop_token& stop) {
    const WholeTaps taps(from.width, width, filter);
    Pixels to{width, from.height, std::vector<std::uint8_t>(width * from.height * channels)};
    for (std::size_t y = 0; y < to.height && !stop.stop_requested(); ++y)
        for (std::size_t x = 0; x < width; ++x) {
            const std::uint8_t* pixel = &from.bytes[(y * from.width + taps.firsts[x]) * channels];
            std::array<std::int32_t, channels> sums{};
            for (const std::int16_t weight : taps.weights[x])
                for (std::int32_t& sum : sums)
                    sum += weight * *pixel++;
            for (std::size_t channel = 0; channel < channels; ++channel)
                to.bytes[(y * width + x) * channels + channel] = taps.toByte(sums[channel]);
        }
    return to;
}

Pixels resizeColumns(const Pixels& from, std::size_t height, Filter filter, const std::stop_token& stop) {
    const WholeTaps taps(from.height, height, filter);
    const std::size_t rowBytes = from.width * channels;
    Pixels to{from.width, height, std::vector<std::uint8_t>(rowBytes * height)};
    std::vector<std::int32_t> sums(rowBytes);
    for (std::size_t y = 0; y < height && !stop.stop_requested(); ++y) {
        std::ranges::fill(sums, 0);
        const std::uint8_t* byte = &from.bytes[taps.firsts[y] * rowBytes];
        for (const std::int16_t weight : taps.weights[y])
            for (std::int32_t& sum : sums)
                sum += weight * *byte++;
        std::ranges::transform(sums, &to.bytes[y * rowBytes], [&](std::int32_t sum) { return taps.toByte(sum); });
    }
    return to;
}

} // namespace

std::vector<Taps> tapsFor(std::size_t from, std::size_t to, Filter filter) {
    const double step = static_cast<double>(from) / static_cast<double>(to);
    const double stretch = std::max(step, 1.0);
    const double reach = reachOf(filter) * stretch;
    std::vector<Taps> all(to);
    for (std::size_t index = 0; index < to; ++index) {
        const double centre = step * (static_cast<double>(index) + 0.5);
        Taps& taps = all[index];
        taps.first = static_cast<std::size_t>(std::max(0.0, centre - reach + 0.5));
        const auto end = std::min(from, static_cast<std::size_t>(std::floor(centre + reach + 0.5)));
        for (std::size_t sample = taps.first; sample < end; ++sample)
            taps.weights.push_back(weightAt(filter, std::abs(static_cast<double>(sample) - centre + 0.5) / stretch));
        const double total = std::accumulate(taps.weights.begin(), taps.weights.end(), 0.0);
        for (double& weight : taps.weights)
            weight /= total;
    }
    return all;
}

Pixels resize(Pixels pixels, Extent size, Filter filter, const std::stop_token& stop) {
    // The order matters, since each pass rounds to bytes.
    if (size.width != pixels.width)
        pixels = resizeRows(pixels, size.width, filter, stop);
    if (size.height != pixels.height)
        pixels = resizeColumns(pixels, size.height, filter, stop);
    if (stop.stop_requested())
        throw Cancelled();
    return pixels;
}

} // namespace parlor
