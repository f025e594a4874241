#version 460

// Norms and scales each part of each row, and pads it with zeros. It may do so in place.

#include "common.glsl"
#include "sum.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform NormCall {
    Floats inputs, outputs;
    Floats weights, biases; // Without weights it only scales, and with biases it is LayerNorm.
    uint width, paddedWidth;
    uint inputStride, inputPitch, outputStride, outputPitch; // From row to row, and from part to part.
    float epsilon, factor;
    uint accumulates;
} call;

void main() {
    uint own = gl_LocalInvocationID.x;
    uint from = gl_WorkGroupID.y * call.inputStride + gl_WorkGroupID.x * call.inputPitch;
    uint to = gl_WorkGroupID.y * call.outputStride + gl_WorkGroupID.x * call.outputPitch;
    float mean = 0, scale = 1;
    if (isGiven(call.biases)) {
        for (uint i = own; i < call.width; i += 64)
            mean += call.inputs.at[from + i];
        mean = workgroupSum(mean) / float(call.width);
    }
    if (isGiven(call.weights)) {
        float squares = 0;
        for (uint i = own; i < call.width; i += 64) {
            float x = call.inputs.at[from + i] - mean;
            squares += x * x;
        }
        scale = inversesqrt(workgroupSum(squares) / float(call.width) + call.epsilon);
    }
    for (uint i = own; i < call.width; i += 64) {
        float x = call.inputs.at[from + i];
        if (isGiven(call.weights))
            x = (x - mean) * scale * call.weights.at[i];
        if (isGiven(call.biases))
            x += call.biases.at[i];
        x *= call.factor;
        if (call.accumulates != 0)
            x += call.outputs.at[to + i];
        call.outputs.at[to + i] = x;
    }
    for (uint i = call.width + own; i < call.paddedWidth; i += 64)
        call.outputs.at[to + i] = 0;
}
