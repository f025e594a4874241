#version 460

// Norms and turns each head of each row, and stores it in a slot of a ring, padded to whole runs. Queries go through it
// too, into a ring that is just their tensor. In Q8_0, a head's codes are followed by a float for each run.

#include "common.glsl"
#include "sum.glsl"

layout(local_size_x = 64) in;

layout(constant_id = 0) const uint type = F32;

const uint mostWidth = 1024;
// As Rope::Pairing.
const uint halves = 0, adjacent = 1, quarters = 2;

struct Part {
    Floats numbers, norm;
    uint stride, pitch, width;
    float epsilon;
};

layout(push_constant) uniform HeadsCall {
    Part plain, turned;
    Floats angles; // From the first row's on.
    Words ring;
    uint angleStride, pairs, pairing;
    uint steadyRow, steadyAngle; // From that row on, all have this row of the angles.
    uint slotWords, headWords;
    uint position, sinks, slots;
} call;

shared float head[mostWidth];

uint own;

void load(Part part, uint to) {
    uint from = gl_WorkGroupID.y * part.stride + gl_WorkGroupID.x * part.pitch;
    float squares = 0;
    for (uint i = own; i < part.width; i += 64) {
        float x = head[to + i] = part.numbers.at[from + i];
        squares += x * x;
    }
    if (!isGiven(part.norm))
        return;
    float scale = inversesqrt(workgroupSum(squares) / float(part.width) + part.epsilon);
    for (uint i = own; i < part.width; i += 64)
        head[to + i] *= scale * part.norm.at[i];
}

void turn() {
    uint row = gl_WorkGroupID.y < call.steadyRow ? gl_WorkGroupID.y : call.steadyAngle;
    uint apart = call.pairing == adjacent ? 1 : call.pairing == halves ? call.pairs : call.pairs / 2;
    for (uint pair = own; pair < call.pairs; pair += 64) {
        uint first = call.plain.width + pair / apart * 2 * apart + pair % apart;
        float cosine = call.angles.at[row * call.angleStride + pair];
        float sine = call.angles.at[row * call.angleStride + call.pairs + pair];
        float x = head[first], y = head[first + apart];
        head[first] = x * cosine - y * sine;
        head[first + apart] = y * cosine + x * sine;
    }
}

void storeRun(uint run, uint to, uint runs) {
    float largest = 0;
    for (uint i = 0; i < 32; ++i)
        largest = max(largest, abs(head[32 * run + i]));
    float inverse = largest > 1e-30 ? 127 / largest : 0;
    for (uint word = 8 * run; word < 8 * run + 8; ++word) {
        vec4 numbers = vec4(head[4 * word], head[4 * word + 1], head[4 * word + 2], head[4 * word + 3]);
        uvec4 codes = uvec4(ivec4(round(numbers * inverse))) & 255;
        call.ring.at[to + word] = codes.x | codes.y << 8 | codes.z << 16 | codes.w << 24;
    }
    call.ring.at[to + 8 * runs + run] = floatBitsToUint(largest / 127);
}

void main() {
    own = gl_LocalInvocationID.x;
    uint width = call.plain.width + call.turned.width, runs = (width + 31) / 32;
    load(call.plain, 0);
    load(call.turned, call.plain.width);
    if (width + own < 32 * runs)
        head[width + own] = 0;
    barrier();
    turn();
    barrier();

    uint to = slotOf(call.position + gl_WorkGroupID.y, call.sinks, call.slots) * call.slotWords +
              gl_WorkGroupID.x * call.headWords;
    if (type == F32)
        for (uint i = own; i < 32 * runs; i += 64)
            call.ring.at[to + i] = floatBitsToUint(head[i]);
    else if (type == F16)
        for (uint i = own; i < 16 * runs; i += 64)
            call.ring.at[to + i] = packHalf2x16(vec2(head[2 * i], head[2 * i + 1]));
    else if (own < runs)
        storeRun(own, to, runs);
}
