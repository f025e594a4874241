#version 460

// A tile in float32.

#include "common.glsl"
#include "tile.glsl"

// By quad and then by row or token, so that neighbouring threads read neighbouring places.
shared vec4 decoded[8 * tileRows];
shared vec4 loaded[8 * tileTokens];

void main() {
    if (!beginTile())
        return;
    uint own = gl_LocalInvocationID.x;
    uint inputs[tileTokens / 16];
    [[unroll]] for (uint i = 0; i < tileTokens / 16; ++i)
        inputs[i] = inputOf(jobAt(own / 8 + 16 * i)) + own % 8;

    float sums[ownTokens][ownRows];
    FOR_OWN_SUMS sums[token][row] = 0;
    for (uint run = 0; run < call.runs; ++run) {
        [[unroll]] for (uint quad = 0; quad < 8; ++quad)
            decoded[quad * tileRows + own] = quadOf(decodedRow, run, quad);
        [[unroll]] for (uint i = 0; i < tileTokens / 16; ++i)
            loaded[own % 8 * tileTokens + own / 8 + 16 * i] = call.inputs.at[inputs[i] + 8 * run];
        barrier();
        [[dont_unroll]] for (uint quad = 0; quad < 8; ++quad) {
            vec4 factors[ownRows];
            [[unroll]] for (uint row = 0; row < ownRows; ++row)
                factors[row] = decoded[quad * tileRows + ownRow(row)];
            [[unroll]] for (uint token = 0; token < ownTokens; ++token) {
                vec4 x = loaded[quad * tileTokens + ownPlace(token)];
                [[unroll]] for (uint row = 0; row < ownRows; ++row) {
                    vec4 w = factors[row];
                    sums[token][row] = fma(w.x, x.x, fma(w.y, x.y, fma(w.z, x.z, fma(w.w, x.w, sums[token][row]))));
                }
            }
        }
        barrier();
    }
    FOR_OWN_SUMS putInTile(ownPlace(token), ownRow(row), sums[token][row]);
}
