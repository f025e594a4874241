#pragma once

#include "engine/kernels/simd/layouts.h"
#include "engine/kernels/simd/transpose.h"

/// From the file's blocks to packed panels (planes.h), and from those to what products and lookups read.
namespace parlor::simd {

template <typename Layout>
PARLOR_INLINE Layout sideOf(const std::byte* block, std::size_t firstRow) {
    Layout side{};
    side.data = block;
    side.firstRow = firstRow;
    return side;
}

/// Lays each field of a block beside that of the panel's other rows, as a Layout reads it.
template <typename V, typename Layout>
PARLOR_INLINE void interleave(const std::byte* from, std::size_t stride, std::byte* to) {
    constexpr std::size_t scaleBytes = Layout::oddBytes;
    constexpr std::size_t wordBytes = sizeof(typename Layout::Block) - scaleBytes;
    constexpr std::size_t scaleOffset = Layout::firstWord > 0 ? 0 : wordBytes;

    if constexpr (scaleBytes > 0) {
        PARLOR_UNROLL
        for (std::size_t row = 0; row < panelRows<V>; ++row)
            std::memcpy(to + Layout::placeOf(scaleOffset) + row * scaleBytes, from + row * stride + scaleOffset,
                        scaleBytes);
    }
    for (std::size_t done = 0; done < wordBytes; done += 16) {
        const std::size_t offset = Layout::firstWord + smaller(done, wordBytes - 16);
        for (std::size_t top = 0; top < panelRows<V>; top += V::lanes) {
            typename V::Words words[4];
            loadFourColumns<V>(from + top * stride + offset, stride, words);
            PARLOR_UNROLL
            for (std::size_t i = 0; i < 4; ++i)
                store(to + Layout::placeOf(offset + 4 * i) + 4 * top, words[i]);
        }
    }
}

template <typename V, typename Layout>
[[gnu::noinline]] void packBlock(const std::byte* from, std::size_t stride, std::byte* to) {
    alignas(cacheLine) std::byte fields[Layout::bytes];
    interleave<V, Layout>(from, stride, fields);
    std::memcpy(to, fields, Layout::scalesBytes);
    for (std::size_t top = 0; top < panelRows<V>; top += V::lanes) {
        const auto side = sideOf<Layout>(fields, top);
        for (std::size_t run = 0; run < Layout::runs; ++run) {
            if constexpr (Layout::storedBits == 0)
                side.rearrange(run, [&](std::size_t offset, typename V::Words words)
                                        PARLOR_INLINE_LAMBDA { store(to + Layout::placeOf(offset) + 4 * top, words); });
            else
                writePlanes<V, Layout::storedBits>(to + Layout::scalesBytes + run * Layout::runBytes + 4 * top,
                                                   [&](std::size_t step)
                                                       PARLOR_INLINE_LAMBDA { return side.fileCodes(run, step); });
        }
    }
}

/// Packs some columns, which are whole blocks, of the panel at row `top`. Zero rows fill the last panel.
template <typename V, typename Layout>
void packPanel(const Matrix& matrix, std::size_t top, std::size_t first, std::size_t columns, std::byte* to) {
    using Block = typename Layout::Block;
    const std::size_t stride = matrix.columns / Block::size * sizeof(Block);
    const std::byte* panel = matrix.data + top * stride;
    for (std::size_t column = first; column < first + columns; column += Block::size, to += Layout::bytes) {
        const std::size_t offset = column / Block::size * sizeof(Block);
        if (top + panelRows<V> <= matrix.rows) {
            prefetch<Layout::bytes>(panel + (stride + offset) * panelRows<V>);
            packBlock<V, Layout>(panel + offset, stride, to);
            continue;
        }
        std::byte padded[panelRows<V>][sizeof(Block)] = {};
        for (std::size_t row = 0; top + row < matrix.rows; ++row)
            std::memcpy(padded[row], panel + row * stride + offset, sizeof(Block));
        packBlock<V, Layout>(padded[0], sizeof(Block), to);
    }
}

template <typename V, typename Layout>
void pack(const Matrix& matrix, std::byte* to) {
    for (std::size_t top = 0; top < matrix.rows; top += panelRows<V>, to += Layout::bytesOf(matrix.columns))
        packPanel<V, Layout>(matrix, top, 0, matrix.columns, to);
}

/// The panel at row `top`, which is packed into `room` if the matrix is as its file has it.
template <typename V, typename Layout>
PARLOR_INLINE Matrix packedPanel(const Matrix& matrix, std::size_t top, std::byte* room) {
    Matrix panel = sliceRows(matrix, top, smaller(panelRows<V>, matrix.rows - top));
    if (!panel.packed) {
        pack<V, Layout>(panel, room);
        panel.data = room;
    }
    return panel;
}

/// A run's scales and offsets, for each of its groups and each side of the panel.
template <typename V, CodeFormat Format>
struct Factors {
    static constexpr std::size_t groups = InputBlock::size / Format.groupSize;
    typename V::Floats values[Format.hasOffset ? 2 * groups : groups][2];

    PARLOR_INLINE auto scale(std::size_t group, std::size_t side) const { return values[group][side]; }
    PARLOR_INLINE auto offset(std::size_t group, std::size_t side) const { return values[groups + group][side]; }
};

/// Calls `visit(factors, readCodes)` for each run of a packed panel. It must call `readCodes(step, codes)` for each
/// step in turn.
template <typename V, typename Layout>
PARLOR_INLINE void forEachRun(const Matrix panel, const auto& visit) {
    using RunFactors = Factors<V, Layout::format>;
    const std::byte* block = panel.data;
    for (std::size_t column = 0; column < panel.columns; column += Layout::Block::size, block += Layout::bytes) {
        prefetch<Layout::scalesBytes>(block + panel.prefetchBytes);
        PARLOR_UNROLL
        for (std::size_t line = 0; line < Layout::scalesBytes; line += cacheLine)
            loadInOrder<char>(block + line);
        RunFactors factors[Layout::runs];
        PARLOR_UNROLL
        for (std::size_t group = 0; group < Layout::runs * RunFactors::groups; ++group) {
            PARLOR_UNROLL
            for (std::size_t side = 0; side < 2; ++side) {
                const auto layout = sideOf<Layout>(block, side * V::lanes);
                auto& values = factors[group / RunFactors::groups].values;
                values[group % RunFactors::groups][side] = layout.scale(group);
                if constexpr (Layout::format.hasOffset)
                    values[group % RunFactors::groups + RunFactors::groups][side] = layout.offset(group);
            }
        }
        PlaneReader<V, Layout::storedBits> planes(block + Layout::scalesBytes, panel.prefetchBytes);
        for (const RunFactors& runFactors : factors)
            visit(runFactors, [&](std::size_t step, typename V::Words(&codes)[2]) PARLOR_INLINE_LAMBDA {
                planes.read(step, codes);
                codes[0] = Layout::levels(codes[0]);
                codes[1] = Layout::levels(codes[1]);
            });
    }
}

/// The same for a layout without planes, which works out each run's codes from the block's fields.
template <typename V, typename Layout>
    requires(Layout::storedBits == 0)
PARLOR_INLINE void forEachRun(const Matrix panel, const auto& visit) {
    using RunFactors = Factors<V, Layout::format>;
    constexpr std::size_t bytesInRun = Layout::bytes / Layout::runs;
    const std::byte* block = panel.data;
    for (std::size_t column = 0; column < panel.columns; column += Layout::Block::size, block += Layout::bytes) {
        const Layout sides[2] = {sideOf<Layout>(block, 0), sideOf<Layout>(block, V::lanes)};
        for (std::size_t run = 0; run < Layout::runs; ++run) {
            prefetch<bytesInRun>(block + run * bytesInRun + panel.prefetchBytes + Layout::bytes);
            RunFactors factors;
            PARLOR_UNROLL
            for (std::size_t i = 0; i < 2 * RunFactors::groups; ++i)
                factors.values[i / 2][i % 2] = sides[i % 2].scale(run * RunFactors::groups + i / 2);
            visit(factors, Layout::readerOf(sides, run));
        }
    }
}

/// What a run of any type becomes before a long batch: a byte a code and a float a scale, so that each costs one load.
template <typename V, CodeFormat Format>
struct ExpandedRun {
    typename V::Words codes[runSteps][2];
    Factors<V, Format> factors;
};

template <typename V, typename Layout>
void expand(const Matrix& panel, ExpandedRun<V, Layout::format>* runs) {
    forEachRun<V, Layout>(panel, [&](const auto& factors, const auto& readCodes) PARLOR_INLINE_LAMBDA {
        PARLOR_UNROLL
        for (std::size_t step = 0; step < runSteps; ++step)
            readCodes(step, runs->codes[step]);
        runs++->factors = factors;
    });
}

template <typename V, typename Layout>
void decodePackedRow(const Matrix& matrix, std::size_t row, float* values) {
    constexpr CodeFormat format = Layout::format;
    const std::size_t side = row / V::lanes % 2;
    const std::size_t lane = row % V::lanes;
    Matrix block = sliceRows(matrix, row - row % panelRows<V>, 1);
    block.columns = Layout::Block::size;
    for (std::size_t column = 0; column < matrix.columns; column += block.columns, block.data += Layout::bytes) {
        ExpandedRun<V, format> runs[Layout::runs];
        expand<V, Layout>(block, runs);
        for (const auto& run : runs)
            for (std::size_t i = 0; i < InputBlock::size; ++i, ++values) {
                const auto code = static_cast<int>(run.codes[i / 4][side][lane] >> (i % 4 * 8) & 255U);
                // Volatile, or the sum would be fused with it, and differ from the plain decoder's by a rounding.
                const volatile float scaled =
                    run.factors.scale(i / format.groupSize, side)[lane] * static_cast<float>(code - format.zero);
                *values = scaled;
                if constexpr (format.hasOffset)
                    *values += run.factors.offset(i / format.groupSize, side)[lane];
            }
    }
}

} // namespace parlor::simd
