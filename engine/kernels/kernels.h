#pragma once

#include "engine/device/activation.h"
#include "engine/quant/matrix.h"

#include <cstdint>

namespace parlor {

/// 32 activations in 8 bits: value = scale × code.
struct InputBlock {
    static constexpr std::size_t size = 32;
    std::int8_t codes[32];
    float scale;
    float total; ///< The sum of the values, for weights with an offset.
    float firstHalfTotal;
    /// Of the codes, for weights that are stored above their zero. For a table that sums in 16 bits, each is two such
    /// numbers: of the first two codes in every four, and of the other two.
    std::int32_t negatedSum;
    std::int32_t negatedHalves[2];
};

/// How a product wants its activations.
enum class InputForm {
    Floats,
    Blocks,
    BFloat16,
    Shorts, ///< 16-bit integers, with a scale for each piece of a row. Only whole rows can be converted.
};

inline constexpr std::size_t shortPiece = 512; ///< Whole blocks of every type.
inline constexpr std::size_t shortPieceBytes = 2 * shortPiece + 64;

/// Of a row of so many activations.
std::size_t bytesIn(InputForm form, std::size_t values);

/// A row for each token, `stride` bytes apart.
template <typename Byte>
struct TokenRows {
    Byte* data;
    std::size_t stride;
    std::size_t tokens;
};
using Inputs = TokenRows<const std::byte>;

struct Outputs {
    float* data;
    std::size_t stride;      ///< Floats from one token's to the next.
    bool accumulate = false; ///< Add to what is there.
};

/// outputs[token][row] = Σ weights[row][i] × inputs[token][i], on the calling thread.
struct Product {
    InputForm form;
    std::size_t taskRows; ///< A good number of rows for one call: a multiple of 32.
    void (*multiply)(const Matrix& weights, const Inputs& inputs, const Outputs& outputs, std::byte* scratch);
};

inline constexpr std::size_t maxTaskRows = 256;

inline constexpr std::size_t leastScratchBytes = std::size_t{1} << 20;

/// What Product::multiply needs as scratch, aligned to a cache line.
std::size_t productScratchBytes(std::size_t columns);

/// outputs[m][n] = Σ left[m][k] × right[k][n]: attention's queries by keys, or its weights by values.
///
/// Columns past `rightStride`, which is then a multiple of 64, go on in further pages of `depth` rows.
struct TileProduct {
    static constexpr std::size_t columnMultiple = 16;

    const float* left;
    std::size_t leftStride;
    const std::byte* right;
    std::size_t rightStride;
    WeightType rightType; ///< F16, F32 or Q8_0.
    std::size_t rows;
    std::size_t depth;
    std::size_t columns;
    Outputs outputs;
    bool rightIsTransposed = false; ///< It is right[n][k], and its stride is `depth`.
};

/// One back end's operations.
struct Kernels {
    const char* name;
    std::size_t panelRows; ///< Rows that are packed together; 0 if its products read quantised weights as they are.

    /// Rewrites a quantised matrix for the products, in as many bytes once its rows are rounded up to whole panels.
    void (*pack)(const Matrix& matrix, std::byte* packed);

    /// Decodes a whole row, packed or not.
    void (*readRow)(const Matrix& matrix, std::size_t row, float* values);

    Product (*productFor)(const Matrix& weights, std::size_t tokens);

    /// Puts `count` floats of each token into the form that a product wants.
    void (*convert)(const Inputs& floats, std::size_t count, InputForm form, const TokenRows<std::byte>& converted);

    void (*encodeHalves)(const float* values, std::size_t count, std::byte* halves);

    /// The scratch has leastScratchBytes, and beyond them room for the right as floats.
    void (*multiplyTile)(const TileProduct& product, std::byte* scratch);

    float (*sumOfSquares)(const float* values, std::size_t count);

    /// Writes values[i] × factor × weights[i] to `to`, or adds it. `weights` may be null, for ones.
    void (*scale)(const float* values, std::size_t count, float factor, const float* weights, float* to,
                  bool accumulate);

    /// Raises `peak` to the largest score, replaces each score by exp(score − peak), and returns their sum. `count` is
    /// a multiple of 16, and a score may be −∞.
    float (*exponentiate)(float* scores, std::size_t count, float& peak);

    /// gates[i] = activation(gates[i]) × ups[i]. `ups` may be null, for ones.
    void (*gate)(Activation activation, float* gates, const float* ups, std::size_t count);
};

/// Runs every weight type on any CPU, with float32 activations.
const Kernels& blasKernels();

/// Null where the CPU lacks the instructions.
const Kernels* avx2Kernels();
const Kernels* avxVnniKernels();
const Kernels* avx512Kernels();
const Kernels* neonKernels();

} // namespace parlor
