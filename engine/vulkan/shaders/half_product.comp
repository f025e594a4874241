#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

// A tile in pairs of 16-bit floats. Only a run is summed in them.

#include "common.glsl"
#include "tile.glsl"

// Eight numbers each, and then by row or token.
shared uvec4 decoded[4 * tileRows];
shared uvec4 loaded[4 * tileTokens];

void main() {
    if (!beginTile())
        return;
    uint own = gl_LocalInvocationID.x;
    uint start = inputOf(jobAt(own % tileTokens));

    float sums[ownTokens][ownRows];
    FOR_OWN_SUMS sums[token][row] = 0;
    for (uint run = 0; run < call.runs; ++run) {
        [[unroll]] for (uint part = 0; part < 4; ++part)
            decoded[part * tileRows + own] =
                packHalves(quadOf(decodedRow, run, 2 * part), quadOf(decodedRow, run, 2 * part + 1));
        for (uint at = own; at < 4 * tileTokens; at += tileRows)
            loaded[at] = roundedQuad(start, run, at / tileTokens);
        barrier();
        f16vec2 ofRun[ownTokens][ownRows];
        FOR_OWN_SUMS ofRun[token][row] = f16vec2(0);
        [[dont_unroll]] for (uint part = 0; part < 4; ++part) {
            uvec4 factors[ownRows];
            [[unroll]] for (uint row = 0; row < ownRows; ++row)
                factors[row] = decoded[part * tileRows + ownRow(row)];
            [[unroll]] for (uint token = 0; token < ownTokens; ++token) {
                uvec4 x = loaded[part * tileTokens + ownPlace(token)];
                [[unroll]] for (uint row = 0; row < ownRows; ++row)
                    [[unroll]] for (uint i = 0; i < 4; ++i)
                        ofRun[token][row] =
                            fma(unpackFloat2x16(factors[row][i]), unpackFloat2x16(x[i]), ofRun[token][row]);
            }
        }
        FOR_OWN_SUMS sums[token][row] += float(ofRun[token][row].x) + float(ofRun[token][row].y);
        barrier();
    }
    FOR_OWN_SUMS putInTile(ownPlace(token), ownRow(row), sums[token][row] * factorOfHalves(ownPlace(token)));
}
