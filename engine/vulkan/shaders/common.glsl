// Every shader reaches memory through addresses in its push constants, whose C++ side is in calls.h. One that names no
// further extension runs on any device.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#ifdef SUBGROUPS
#extension GL_KHR_shader_subgroup_arithmetic : require
#endif

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Floats { float at[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Quads { vec4 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer WordQuads { uvec4 at[]; };

// Less than any score, and still finite.
const float lowest = -3e38;

bool isGiven(Floats numbers) {
    return uvec2(numbers) != uvec2(0);
}

float sigmoid(float x) {
    return 1 / (1 + exp(-max(x, -80.0)));
}

float softplus(float x) {
    // Near 1, a GPU's logarithm is good only to an absolute error.
    float small = exp(-abs(x));
    return max(x, 0.0) + (small < 0.02 ? small * (1 - small * (0.5 - small / 3)) : log(1 + small));
}

// Some devices work it out from exponentials that overflow.
float boundedTanh(float x) {
    return tanh(clamp(x, -15.0, 15.0));
}

vec4 signedBytes(uint word) {
    return vec4(ivec4(uvec4(word) << uvec4(24, 16, 8, 0)) >> 24);
}

uint packBytes(uvec4 bytes) {
    bytes = (bytes & 255) << uvec4(0, 8, 16, 24);
    return bytes.x | bytes.y | bytes.z | bytes.w;
}

uvec4 packHalves(vec4 first, vec4 second) {
    return uvec4(packHalf2x16(first.xy), packHalf2x16(first.zw), packHalf2x16(second.xy), packHalf2x16(second.zw));
}

// As Ring::slotOf().
uint slotOf(uint position, uint sinks, uint slots) {
    return position < slots ? position : sinks + (position - sinks) % (slots - sinks);
}

// As WeightType.
const uint F32 = 0, F16 = 1, BF16 = 2, Q8_0 = 3, Q4_0 = 4, Q4_1 = 5, Q5_0 = 6, Q5_1 = 7, Q4_K = 8, Q5_K = 9, Q6_K = 10,
           Q2_K = 11, Q3_K = 12, IQ4_NL = 13, IQ4_XS = 14, MXFP4 = 15, NVFP4 = 16, Q1_0 = 17, Q2_0 = 18, PQ2_0 = 19,
           TQ1_0 = 20, TQ2_0 = 21, IQ1_S = 22, IQ1_M = 23, IQ2_XXS = 24, IQ2_XS = 25, IQ2_S = 26, IQ3_XXS = 27,
           IQ3_S = 28, A4_32 = 29, A4_64_F16 = 30, A4_64_BF16 = 31, A4_128 = 32, A8_64 = 33;
