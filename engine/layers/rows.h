#pragma once

#include "engine/kernels/kernels.h"

#include <span>
#include <vector>

namespace parlor {

/// A view of activations: a row for each token.
struct Rows {
    float* data = nullptr;
    std::size_t tokens = 0;
    std::size_t width = 0;
    std::size_t stride = 0;

    std::span<float> operator[](std::size_t token) const { return {data + token * stride, width}; }

    Rows first(std::size_t count) const { return {data, count, width, stride}; }
    Rows from(std::size_t token) const { return {data + token * stride, tokens - token, width, stride}; }
    Rows last(std::size_t count) const { return from(tokens - count); }
    Rows columns(std::size_t start, std::size_t count) const { return {data + start, tokens, count, stride}; }

    /// With no gaps between the rows.
    void copyTo(std::vector<float>& copy) const {
        copy.clear();
        for (std::size_t token = 0; token < tokens; ++token)
            copy.insert(copy.end(), (*this)[token].begin(), (*this)[token].end());
    }

    /// Asks for a row that will soon be read. The CPU does not foresee a walk down a few columns of many rows.
    void prefetch(std::size_t token) const {
        for (std::size_t column = 0; column < width && token < tokens; column += 16)
            __builtin_prefetch(data + token * stride + column);
    }

    Inputs asInputs() const { return {reinterpret_cast<const std::byte*>(data), stride * sizeof(float), tokens}; }
    Outputs overwrite() const { return {data, stride, false}; }
    Outputs accumulate() const { return {data, stride, true}; }
};

} // namespace parlor
