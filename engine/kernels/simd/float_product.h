#pragma once

#include "engine/kernels/blas/blas_product.h"
#include "engine/kernels/simd/vector.h"

/// Products with F32, F16 and BF16 weights, which are read straight from the mapped file.
namespace parlor::simd {

/// The dot products of four rows with a few tokens. Meanwhile later rows are prefetched, in order.
template <typename V, WeightType Type, std::size_t Tokens>
[[gnu::noinline]] void dotRows(const Matrix& weights, const Inputs& inputs, std::size_t firstToken,
                               const Outputs& outputs) {
    constexpr std::size_t tileRows = 4;
    constexpr std::size_t vectorBytes = V::lanes * numberBytes<Type>;
    const std::size_t stride = weights.columns * numberBytes<Type>;
    const std::byte* const input = inputs.data + firstToken * inputs.stride;

    for (std::size_t top = 0; top < weights.rows; top += tileRows) {
        const std::byte* rows[tileRows];
        PARLOR_UNROLL
        for (std::size_t row = 0; row < tileRows; ++row)
            rows[row] = weights.data + smaller(top + row, weights.rows - 1) * stride;
        const std::byte* upcoming = rows[0] + tileRows * stride + weights.prefetchBytes;

        typename V::Floats sums[Tokens][tileRows] = {};
        const auto add = [&](std::size_t column, std::size_t count) PARLOR_INLINE_LAMBDA {
            PARLOR_UNROLL
            for (std::size_t row = 0; row < tileRows; ++row) {
                const auto numbers = loadSome<V, Type>(rows[row] + column * numberBytes<Type>, count);
                PARLOR_UNROLL
                for (std::size_t token = 0; token < Tokens; ++token)
                    sums[token][row] +=
                        numbers * loadSome<V, WeightType::F32>(input + token * inputs.stride + column * 4, count);
            }
        };
        std::size_t column = 0;
        for (; column + V::lanes <= weights.columns; column += V::lanes, upcoming += tileRows * vectorBytes) {
            prefetch<tileRows * vectorBytes>(upcoming);
            add(column, V::lanes);
        }
        if (column < weights.columns)
            add(column, weights.columns - column);

        PARLOR_UNROLL
        for (std::size_t token = 0; token < Tokens; ++token) {
            float* output = outputs.data + (firstToken + token) * outputs.stride + top;
            PARLOR_UNROLL
            for (std::size_t row = 0; row < tileRows; ++row)
                if (top + row < weights.rows)
                    output[row] = V::sum(sums[token][row]) + (outputs.accumulate ? output[row] : 0);
        }
    }
}

/// For one token: a row at a time, so that the weights are one stream.
template <typename V, WeightType Type>
void dotEachRow(const Matrix& weights, const std::byte* input, const Outputs& outputs) {
    constexpr std::size_t chains = 4;
    const std::byte* numbers = weights.data;
    for (std::size_t row = 0; row < weights.rows; ++row, numbers += weights.columns * numberBytes<Type>) {
        const auto product = [&](std::size_t column, std::size_t count) PARLOR_INLINE_LAMBDA {
            return loadSome<V, Type>(numbers + column * numberBytes<Type>, count) *
                   loadSome<V, WeightType::F32>(input + column * sizeof(float), count);
        };
        typename V::Floats sums[chains] = {};
        std::size_t column = 0;
        for (; column + chains * V::lanes <= weights.columns; column += chains * V::lanes) {
            prefetch<chains * V::lanes * numberBytes<Type>>(numbers + column * numberBytes<Type> +
                                                            weights.prefetchBytes);
            PARLOR_UNROLL
            for (std::size_t chain = 0; chain < chains; ++chain)
                sums[chain] += product(column + chain * V::lanes, V::lanes);
        }
        for (; column < weights.columns; column += V::lanes)
            sums[0] += product(column, weights.columns - column);
        outputs.data[row] =
            V::sum(sums[0] + sums[1] + sums[2] + sums[3]) + (outputs.accumulate ? outputs.data[row] : 0);
    }
}

/// For decoding and other short batches.
template <typename V, WeightType Type>
void multiplyFloats(const Matrix& weights, const Inputs& inputs, const Outputs& outputs, std::byte* /*scratch*/) {
    if (inputs.tokens == 1) {
        dotEachRow<V, Type>(weights, inputs.data, outputs);
        return;
    }
    for (std::size_t token = 0; token < inputs.tokens; token += V::floatTokens)
        withConstant<V::floatTokens>(inputs.tokens - token, [&]<std::size_t Tokens>() {
            dotRows<V, Type, Tokens>(weights, inputs, token, outputs);
        });
}

template <typename V, WeightType Type>
void decodeNumbers(const Matrix& matrix, std::size_t row, std::size_t first, std::size_t count, float* values) {
    const std::byte* numbers = matrix.data + (row * matrix.columns + first) * numberBytes<Type>;
    for (std::size_t i = 0; i < count; i += V::lanes) {
        prefetch<cacheLine>(numbers + (4 * matrix.columns + i) * numberBytes<Type>);
        emit<V>(values + i, loadSome<V, Type>(numbers + i * numberBytes<Type>, count - i), count - i, false);
    }
}

/// For prompts.
template <typename V, WeightType Type>
void multiplyFloatsOnBlas(const Matrix& weights, const Inputs& inputs, const Outputs& outputs, std::byte* scratch) {
    multiplyOnBlas(weights, inputs, outputs, scratch, decodeNumbers<V, Type>);
}

} // namespace parlor::simd
