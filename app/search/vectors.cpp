#include "app/search/vectors.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace parlor::app {
namespace {

/// Makes the largest number `most`, and returns what scales the result to a length of 1.
template <typename Whole>
float roundInto(std::span<const float> vector, float most, Whole* numbers) {
    float largest = 0;
    for (const float number : vector)
        largest = std::max(largest, std::abs(number));
    double squares = 0;
    for (const float number : vector) {
        const float rounded = largest > 0 ? std::round(number / largest * most) : 0;
        *numbers++ = static_cast<Whole>(rounded);
        squares += rounded * rounded;
    }
    return squares > 0 ? static_cast<float>(1 / std::sqrt(squares)) : 0;
}

} // namespace

QByteArray packVector(std::span<const float> vector) {
    QByteArray packed(std::ssize(vector), 0);
    const float scale = roundInto(vector, 127, reinterpret_cast<std::int8_t*>(packed.data()));
    return packed.append(reinterpret_cast<const char*>(&scale), sizeof scale);
}

// With numbers up to 255, no sum overflows at any width that a model may have.
CosineMeter::CosineMeter(std::span<const float> vector)
    : numbers_(vector.size()), scale_(roundInto(vector, 255, numbers_.data())) {}

float CosineMeter::cosineWith(const char* packed) const {
    const auto* others = reinterpret_cast<const std::int8_t*>(packed);
    std::int32_t sum = 0;
    for (std::size_t i = 0; i < numbers_.size(); ++i)
        sum += numbers_[i] * others[i];
    float scale = 0;
    std::memcpy(&scale, packed + numbers_.size(), sizeof scale);
    return static_cast<float>(sum) * scale * scale_;
}

} // namespace parlor::app
