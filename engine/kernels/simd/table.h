#pragma once

#include "engine/kernels/simd/affine_product.h"
#include "engine/kernels/simd/attention_tile.h"
#include "engine/kernels/simd/bfloat16_product.h"
#include "engine/kernels/simd/codebook_layouts.h"
#include "engine/kernels/simd/conversions.h"
#include "engine/kernels/simd/eight_bit_product.h"
#include "engine/kernels/simd/exponentials.h"
#include "engine/kernels/simd/float_product.h"
#include "engine/kernels/simd/quantized_product.h"
#include "engine/kernels/simd/row_operations.h"
#include "engine/kernels/simd/short_product.h"
#include "engine/kernels/simd/ternary_layouts.h"

namespace parlor::simd {

/// What a quantised type has.
struct QuantizedKernels {
    void (*pack)(const Matrix& matrix, std::byte* packed);
    void (*decodePackedRow)(const Matrix& matrix, std::size_t row, float* values);
    Product (*productFor)(std::size_t tokens);
};

template <typename V, typename Layout>
Product quantizedProduct(std::size_t tokens) {
    if constexpr (!V::template ByteDot<Layout::format>::beatsShorts)
        if (tokens >= 2 * fewestShortRows)
            return {InputForm::Shorts, maxTaskRows, multiplyQuantizedInShorts<V, Layout>};
    return {InputForm::Blocks, 32, multiplyQuantized<V, Layout>};
}

template <typename V, typename Layout>
inline constexpr QuantizedKernels kernelsOf{pack<V, Layout>, decodePackedRow<V, Layout>, quantizedProduct<V, Layout>};

template <typename V, typename Layout>
Product affineProduct(std::size_t tokens) {
    if (tokens >= fewestShortRows)
        return {InputForm::Shorts, maxTaskRows, multiplyQuantizedInShorts<V, Layout>};
    return {InputForm::Floats, 32, multiplyAffine<V, Layout>};
}

template <typename V, typename Block, typename Layout = LayoutAffine<V, Block>>
inline constexpr QuantizedKernels affineKernels{pack<V, Layout>, decodePackedRow<V, Layout>, affineProduct<V, Layout>};

template <typename V>
QuantizedKernels quantizedKernels(WeightType type) {
    switch (type) {
    case WeightType::Q8_0:
        return kernelsOf<V, LayoutQ8_0<V>>;
    case WeightType::Q4_0:
        return kernelsOf<V, LayoutOfNibbles<V, BlockQ4_0>>;
    case WeightType::Q4_1:
        return kernelsOf<V, LayoutOfNibbles<V, BlockQ4_1>>;
    case WeightType::Q5_0:
        return kernelsOf<V, LayoutOfNibbles<V, BlockQ5_0>>;
    case WeightType::Q5_1:
        return kernelsOf<V, LayoutOfNibbles<V, BlockQ5_1>>;
    case WeightType::Q4_K:
        return kernelsOf<V, LayoutWithMins<V, BlockQ4_K>>;
    case WeightType::Q5_K:
        return kernelsOf<V, LayoutWithMins<V, BlockQ5_K>>;
    case WeightType::Q6_K:
        return kernelsOf<V, LayoutQ6_K<V>>;
    case WeightType::Q2_K:
        return kernelsOf<V, LayoutQ2_K<V>>;
    case WeightType::Q3_K:
        return kernelsOf<V, LayoutQ3_K<V>>;
    case WeightType::IQ4_NL:
        return kernelsOf<V, LayoutIQ4_NL<V>>;
    case WeightType::IQ4_XS:
        return kernelsOf<V, LayoutIQ4_XS<V>>;
    case WeightType::MXFP4:
        return kernelsOf<V, LayoutMXFP4<V>>;
    case WeightType::NVFP4:
        return kernelsOf<V, LayoutNVFP4<V>>;
    case WeightType::Q1_0:
        return kernelsOf<V, LayoutQ1_0<V>>;
    case WeightType::Q2_0:
        return kernelsOf<V, LayoutQ2_0<V, BlockQ2_0<64>>>;
    case WeightType::PQ2_0:
        return kernelsOf<V, LayoutQ2_0<V, BlockQ2_0<128>>>;
    case WeightType::TQ1_0:
        return kernelsOf<V, LayoutTQ1_0<V>>;
    case WeightType::TQ2_0:
        return kernelsOf<V, LayoutTQ2_0<V>>;
    case WeightType::IQ1_S:
        return kernelsOf<V, LayoutIQ1_S<V>>;
    case WeightType::IQ1_M:
        return kernelsOf<V, LayoutIQ1_M<V>>;
    case WeightType::IQ2_XXS:
        return kernelsOf<V, LayoutXXS<V, BlockIQ2_XXS, bookOfIQ2_XXS>>;
    case WeightType::IQ2_XS:
        return kernelsOf<V, LayoutIQ2_XS<V>>;
    case WeightType::IQ2_S:
        return kernelsOf<V, LayoutS<V, BlockIQ2_S, bookOfIQ2_S, 7, 16>>;
    case WeightType::IQ3_XXS:
        return kernelsOf<V, LayoutXXS<V, BlockIQ3_XXS, bookOfIQ3_XXS>>;
    case WeightType::IQ3_S:
        return kernelsOf<V, LayoutS<V, BlockIQ3_S, bookOfIQ3_S, 5, 32>>;
    case WeightType::A4_32:
        return affineKernels<V, BlockA4_32>;
    case WeightType::A4_64_F16:
        return affineKernels<V, BlockA4_64_F16>;
    case WeightType::A4_64_BF16:
        return affineKernels<V, BlockA4_64_BF16>;
    case WeightType::A4_128:
        return affineKernels<V, BlockA4_128>;
    case WeightType::A8_64:
        return affineKernels<V, BlockA8_64>;
    case WeightType::F32:
    case WeightType::F16:
    case WeightType::BF16:
        break;
    }
    return {};
}

template <typename V>
void packAny(const Matrix& matrix, std::byte* packed) {
    quantizedKernels<V>(matrix.type).pack(matrix, packed);
}

template <typename V>
void readRow(const Matrix& matrix, std::size_t row, float* values) {
    if (matrix.packed)
        quantizedKernels<V>(matrix.type).decodePackedRow(matrix, row, values);
    else
        decodeRow(matrix, row, 0, matrix.columns, values);
}

/// Up to this many tokens, float weights are multiplied as they lie.
inline constexpr std::size_t shortBatch = 8;

template <typename V, WeightType Type>
Product floatProduct(std::size_t tokens, bool mayBeRounded) {
    if (mayBeRounded && tokens >= fewestShortRows)
        return {InputForm::Shorts, maxTaskRows, multiplyFloatsInShorts<V, Type>};
    if (tokens <= shortBatch)
        return {InputForm::Floats, 32, multiplyFloats<V, Type>};
    return {InputForm::Floats, maxTaskRows, multiplyFloatsOnBlas<V, Type>};
}

template <typename V, bool HasBFloat16>
Product productFor(const Matrix& weights, std::size_t tokens) {
    if (weights.foreign != nullptr && hasEightBitRows(weights))
        return tokens < fewestShortRows ? Product{InputForm::Floats, 32, multiplyEightBitFloats<V>}
                                        : Product{InputForm::Shorts, maxTaskRows, multiplyEightBitFloatsInShorts<V>};
    if (weights.foreign != nullptr)
        return blasKernels().productFor(weights, tokens);
    switch (weights.type) {
    case WeightType::F32:
        return floatProduct<V, WeightType::F32>(tokens, weights.mayBeRounded);
    case WeightType::F16:
        return floatProduct<V, WeightType::F16>(tokens, weights.mayBeRounded);
    case WeightType::BF16:
        if constexpr (HasBFloat16)
            if (tokens > shortBatch && weights.columns % bfloat16ColumnMultiple<V> == 0)
                return {InputForm::BFloat16, 32, multiplyBFloat16<V>};
        return floatProduct<V, WeightType::BF16>(tokens, true);
    default:
        return quantizedKernels<V>(weights.type).productFor(tokens);
    }
}

template <typename V, bool HasBFloat16>
constexpr Kernels makeTable(const char* name) {
    return {.name = name,
            .panelRows = panelRows<V>,
            .pack = packAny<V>,
            .readRow = readRow<V>,
            .productFor = productFor<V, HasBFloat16>,
            .convert = convert<V>,
            .encodeHalves = encodeHalves<V>,
            .multiplyTile = multiplyAttentionTile<V>,
            .sumOfSquares = sumOfSquares<V>,
            .scale = scale<V>,
            .exponentiate = exponentiate<V>,
            .gate = gate<V>};
}

} // namespace parlor::simd
