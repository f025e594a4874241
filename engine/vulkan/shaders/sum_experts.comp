#version 460

// Weighs and sums the results of each token's chosen experts.

#include "common.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform SumCall {
    Floats results, choices, outputs;
    uint width, resultStride, choiceStride, outputStride, chosen, accumulates;
} call;

void main() {
    uint column = gl_GlobalInvocationID.x, token = gl_WorkGroupID.y;
    if (column >= call.width)
        return;
    float sum = 0;
    for (uint place = 0; place < call.chosen; ++place)
        sum += call.choices.at[token * call.choiceStride + call.chosen + place] *
               call.results.at[(token * call.chosen + place) * call.resultStride + column];
    if (call.accumulates != 0)
        sum += call.outputs.at[token * call.outputStride + column];
    call.outputs.at[token * call.outputStride + column] = sum;
}
