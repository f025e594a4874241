#version 460

// Gives each expert a row: the number of the choices that name it, and then those. Their order changes no result.

#include "common.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform ListCall {
    Floats choices, lists;
    uint choiceStride, listStride, tokens, chosen;
} call;

shared uint count;

void main() {
    uint expert = gl_WorkGroupID.x, list = expert * call.listStride;
    if (gl_LocalInvocationID.x == 0)
        count = 0;
    barrier();
    for (uint token = gl_LocalInvocationID.x; token < call.tokens; token += 64) {
        for (uint place = 0; place < call.chosen; ++place) {
            if (uint(call.choices.at[token * call.choiceStride + place]) == expert) {
                call.lists.at[list + 1 + atomicAdd(count, 1)] = float(token * call.chosen + place);
                break;
            }
        }
    }
    barrier();
    if (gl_LocalInvocationID.x == 0)
        call.lists.at[list] = float(count);
}
