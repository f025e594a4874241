#pragma once

#include <QByteArray>

#include <span>
#include <vector>

/// An index keeps a vector as a byte for each number, and then a float that scales those to a length of 1.
namespace parlor::app {

QByteArray packVector(std::span<const float> vector);

/// Compares one vector with many packed ones of its size.
class CosineMeter {
public:
    explicit CosineMeter(std::span<const float> vector);

    qsizetype packedBytes() const { return std::ssize(numbers_) + qsizetype{sizeof(float)}; }
    float cosineWith(const char* packed) const;

private:
    std::vector<std::int16_t> numbers_;
    float scale_;
};

} // namespace parlor::app
