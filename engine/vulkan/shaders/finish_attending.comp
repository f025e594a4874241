#version 460

// Joins the shares of each head of each row, with its sink's logit and its gate.

#include "common.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform FinishCall {
    Floats shares, outputs, sinkLogits, gates;
    uint width, shareWidth, shareCount, outputStride;
    uint gateStride, gatePitch, gateStep;
} call;

void main() {
    uint head = gl_WorkGroupID.x, row = gl_WorkGroupID.y;
    uint first = (row * gl_NumWorkGroups.x + head) * call.shareCount * call.shareWidth;
    uint end = first + call.shareCount * call.shareWidth;
    float sink = isGiven(call.sinkLogits) ? call.sinkLogits.at[head] : lowest;
    float peak = sink;
    for (uint share = first; share < end; share += call.shareWidth)
        peak = max(peak, call.shares.at[share]);

    for (uint column = gl_LocalInvocationID.x; column < call.width; column += 64) {
        float sum = 0, total = isGiven(call.sinkLogits) ? exp(sink - peak) : 0;
        for (uint share = first; share < end; share += call.shareWidth) {
            float weight = exp(max(call.shares.at[share] - peak, -200.0));
            total += weight * call.shares.at[share + 1];
            sum += weight * call.shares.at[share + 4 + column];
        }
        if (isGiven(call.gates))
            sum *= sigmoid(call.gates.at[row * call.gateStride + head * call.gatePitch + column * call.gateStep]);
        call.outputs.at[row * call.outputStride + head * call.width + column] = sum / total;
    }
}
