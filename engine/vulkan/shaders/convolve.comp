#version 460

// A causal convolution of each channel. The workgroups beyond the last row write the latest inputs, for the next
// batch.

#include "common.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform ConvolveCall {
    Floats inputs, outputs, weights, bias, before, after;
    uint channels, taps, rows, inputStride, outputStride, takesSilu;
} call;

// The inputs from before come first.
float inputAt(uint time, uint channel) {
    if (time < call.taps - 1)
        return call.before.at[time * call.channels + channel];
    return call.inputs.at[(time - (call.taps - 1)) * call.inputStride + channel];
}

void main() {
    uint channel = gl_GlobalInvocationID.x, row = gl_WorkGroupID.y;
    if (channel >= call.channels)
        return;
    if (row >= call.rows) {
        call.after.at[(row - call.rows) * call.channels + channel] = inputAt(row, channel);
        return;
    }
    float sum = isGiven(call.bias) ? call.bias.at[channel] : 0;
    for (uint tap = 0; tap < call.taps; ++tap)
        sum += call.weights.at[tap * call.channels + channel] * inputAt(row + tap, channel);
    call.outputs.at[row * call.outputStride + channel] = call.takesSilu != 0 ? sum * sigmoid(sum) : sum;
}
