#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

// A tile in cooperative matrices of 16-bit floats, with sums of 32 bits. Each subgroup takes some rows, for all the
// tokens.

#include "common.glsl"
#include "tile.glsl"

layout(constant_id = 5) const uint side = 16;
layout(constant_id = 6) const uint subgroupSize = 32;

const uint rowBlocks = subgroupSize / side, tokenBlocks = tileTokens / side;
const uint stride = 5; // A run's four places, and one that keeps neighbouring rows out of the same bank.

shared uvec4 decoded[tileRows * stride];
shared uvec4 loaded[tileTokens * stride];
shared float results[tileRows / subgroupSize * side * side];

#define MATRIX(number, use) coopmat<number, gl_ScopeSubgroup, side, side, use>

void main() {
    if (!beginTile())
        return;
    uint own = gl_LocalInvocationID.x;
    uint start = inputOf(jobAt(own % tileTokens));
    uint firstOwnRow = gl_SubgroupID * subgroupSize;

    MATRIX(float, gl_MatrixUseAccumulator) sums[rowBlocks * tokenBlocks];
    [[unroll]] for (uint block = 0; block < rowBlocks * tokenBlocks; ++block)
        sums[block] = MATRIX(float, gl_MatrixUseAccumulator)(0);
    for (uint run = 0; run < call.runs; ++run) {
        [[unroll]] for (uint part = 0; part < 4; ++part)
            decoded[own * stride + part] =
                packHalves(quadOf(decodedRow, run, 2 * part), quadOf(decodedRow, run, 2 * part + 1));
        for (uint part = own / tileTokens; part < 4; part += tileRows / tileTokens)
            loaded[own % tileTokens * stride + part] = roundedQuad(start, run, part);
        barrier();
        [[unroll]] for (uint part = 0; part < 4; part += side / 8) {
            MATRIX(float16_t, gl_MatrixUseA) factors[rowBlocks];
            [[unroll]] for (uint rows = 0; rows < rowBlocks; ++rows)
                coopMatLoad(factors[rows], decoded, (firstOwnRow + rows * side) * stride + part, stride,
                            gl_CooperativeMatrixLayoutRowMajor);
            [[unroll]] for (uint tokens = 0; tokens < tokenBlocks; ++tokens) {
                MATRIX(float16_t, gl_MatrixUseB) x;
                coopMatLoad(x, loaded, tokens * side * stride + part, stride, gl_CooperativeMatrixLayoutColumnMajor);
                [[unroll]] for (uint rows = 0; rows < rowBlocks; ++rows)
                    sums[tokens * rowBlocks + rows] = coopMatMulAdd(factors[rows], x, sums[tokens * rowBlocks + rows]);
            }
        }
        barrier();
    }

    // Which thread holds which sum is the driver's secret.
    uint ownResults = gl_SubgroupID * side * side;
    [[unroll]] for (uint block = 0; block < rowBlocks * tokenBlocks; ++block) {
        coopMatStore(sums[block], results, ownResults, side, gl_CooperativeMatrixLayoutColumnMajor);
        barrier();
        for (uint at = gl_SubgroupInvocationID; at < side * side; at += subgroupSize) {
            uint place = block / rowBlocks * side + at / side;
            putInTile(place, firstOwnRow + block % rowBlocks * side + at % side,
                      results[ownResults + at] * factorOfHalves(place));
        }
        barrier();
    }
}
