#version 460
#extension GL_EXT_spirv_intrinsics : require

// A tile of a quantised matrix's codes, times inputs of 8 bits.

#include "common.glsl"
#include "tile.glsl"

// OpSDot by its number, since Debian 12's compiler has no name for it.
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4450)
int dotOfBytes(uint first, uint second, spirv_literal int format);

// Of each: the codes of either half of the run, and then what goes with them.
shared uvec4 decoded[3 * tileRows];
shared uvec4 loaded[3 * tileTokens];

int dotOfHalf(uvec4 w, uvec4 x) {
    return dotOfBytes(w.x, x.x, 0) + dotOfBytes(w.y, x.y, 0) + dotOfBytes(w.z, x.z, 0) + dotOfBytes(w.w, x.w, 0);
}

void decode(uint run) {
    vec4 scalesAndOffsets;
    [[unroll]] for (uint part = 0; part < 2; ++part) {
        uvec4 words;
        [[unroll]] for (uint i = 0; i < 4; ++i) {
            Coded coded = codedQuadOf(decodedRow, run, 4 * part + i);
            words[i] = coded.codes;
            scalesAndOffsets[part] = coded.scale;
            scalesAndOffsets[2 + part] = coded.offset;
        }
        decoded[part * tileRows + gl_LocalInvocationID.x] = words;
    }
    decoded[2 * tileRows + gl_LocalInvocationID.x] = floatBitsToUint(scalesAndOffsets);
}

void main() {
    if (!beginTile())
        return;
    uint own = gl_LocalInvocationID.x;
    uint start = inputOf(jobAt(own % tileTokens));

    float sums[ownTokens][ownRows];
    FOR_OWN_SUMS sums[token][row] = 0;
    for (uint run = 0; run < call.runs; ++run) {
        decode(run);
        for (uint at = own; at < 3 * tileTokens; at += tileRows)
            loaded[at] = roundedQuad(start, run, at / tileTokens);
        barrier();
        // Four rows at a time, for want of registers.
        [[unroll]] for (uint first = 0; first < ownRows; first += 4) {
            uvec4 w[4][3];
            [[unroll]] for (uint row = 0; row < 4; ++row)
                [[unroll]] for (uint part = 0; part < 3; ++part)
                    w[row][part] = decoded[part * tileRows + ownRow(first + row)];
            [[unroll]] for (uint token = 0; token < ownTokens; ++token) {
                uvec4 low = loaded[ownPlace(token)], high = loaded[tileTokens + ownPlace(token)];
                vec4 x = uintBitsToFloat(loaded[2 * tileTokens + ownPlace(token)]);
                [[unroll]] for (uint row = 0; row < 4; ++row) {
                    ivec2 dots = ivec2(dotOfHalf(w[row][0], low), dotOfHalf(w[row][1], high));
                    vec4 f = uintBitsToFloat(w[row][2]);
                    sums[token][first + row] += hasScaleForEachHalf() ? x.x * dot(f.xy, vec2(dots)) + dot(f.zw, x.yz)
                                                                      : x.x * f.x * float(dots.x + dots.y) + f.z * x.w;
                }
            }
        }
        barrier();
    }
    FOR_OWN_SUMS putInTile(ownPlace(token), ownRow(row), sums[token][row]);
}
