#version 460

// Rounds a row of a product's inputs, a workgroup for each. A run keeps its place of eight quads, and fills a part:
//   as integers, two quads of signed bytes, and one with their scale and the sum of each half;
//   as halves, four quads, and one with the row's scale.

#include "common.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 0) const uint makesIntegers = 0;

layout(push_constant) uniform RoundCall {
    Quads inputs;
    WordQuads outputs;
    uint runs, inputStride, outputStride; // The strides count quads.
} call;

// So that 32 products of halves stay far below their limit, and small inputs keep their bits.
const float largestHalf = 16;

shared uint largestBits;

float largestIn(uint start) {
    vec4 largest = vec4(1e-30);
    [[unroll]] for (uint quad = 0; quad < 8; ++quad)
        largest = max(largest, abs(call.inputs.at[start + quad]));
    return max(max(largest.x, largest.y), max(largest.z, largest.w));
}

void roundToIntegers(uint from, uint to) {
    float scale = largestIn(from) / 127;
    vec2 sums = vec2(0);
    [[unroll]] for (uint part = 0; part < 2; ++part) {
        uvec4 words;
        [[unroll]] for (uint i = 0; i < 4; ++i) {
            vec4 codes = round(call.inputs.at[from + 4 * part + i] / scale);
            sums[part] += dot(codes, vec4(scale));
            words[i] = packBytes(uvec4(ivec4(codes)));
        }
        call.outputs.at[to + part] = words;
    }
    call.outputs.at[to + 2] = floatBitsToUint(vec4(scale, sums, sums.x + sums.y));
}

void roundToHalves(uint from, uint to, float scale) {
    [[unroll]] for (uint part = 0; part < 4; ++part)
        call.outputs.at[to + part] =
            packHalves(call.inputs.at[from + 2 * part] / scale, call.inputs.at[from + 2 * part + 1] / scale);
    call.outputs.at[to + 4] = uvec4(floatBitsToUint(scale));
}

void main() {
    uint own = gl_LocalInvocationID.x;
    uint from = gl_WorkGroupID.x * call.inputStride, to = gl_WorkGroupID.x * call.outputStride;
    if (makesIntegers != 0) {
        for (uint run = own; run < call.runs; run += 64)
            roundToIntegers(from + 8 * run, to + 8 * run);
        return;
    }
    if (own == 0)
        largestBits = 0;
    barrier();
    for (uint run = own; run < call.runs; run += 64)
        atomicMax(largestBits, floatBitsToUint(largestIn(from + 8 * run)));
    barrier();
    for (uint run = own; run < call.runs; run += 64)
        roundToHalves(from + 8 * run, to + 8 * run, uintBitsToFloat(largestBits) / largestHalf);
}
