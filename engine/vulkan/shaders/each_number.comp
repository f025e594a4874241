#version 460

// Changes each number of a tensor by itself, or by its gate.

#include "common.glsl"

layout(local_size_x = 64) in;

// As NumberChange in calls.h, which starts as Activation does.
const uint silu = 0, gelu = 1, sigmoidal = 2, clampedSilu = 3, squaredRelu = 4, exactGelu = 5, multiplied = 6,
           clamped = 7, capped = 8;

layout(push_constant) uniform NumberCall {
    Floats values;
    Floats gates; // Without any, each value is its own gate and multiplies nothing.
    uint width, valueStride, gateStride, gateStep;
    uint change;
    float first, second; // A clamp's bounds, or a factor and then a cap.
} call;

// Abramowitz and Stegun's 7.1.26, which is within 1.5e-7.
float errorFunction(float x) {
    float t = 1 / (1 + 0.3275911 * abs(x));
    float series = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
    return sign(x) * (1 - series * exp(-x * x));
}

float changed(float x, float up) {
    switch (call.change) {
    case silu:
        return x * sigmoid(x) * up;
    case gelu:
        return x / 2 * (1 + boundedTanh(0.7978845608 * (x + 0.044715 * x * x * x))) * up;
    case sigmoidal:
        return sigmoid(x) * up;
    case clampedSilu:
        return min(x, 7.0) * sigmoid(1.702 * min(x, 7.0)) * (clamp(up, -7.0, 7.0) + 1);
    case squaredRelu:
        return max(x, 0.0) * x * up;
    case exactGelu:
        return x / 2 * (1 + errorFunction(0.7071067812 * x)) * up;
    case multiplied:
        return x * up;
    case clamped:
        return clamp(x, call.first, call.second);
    default:
        // A bound would hide a number that is not finite, which tells of damaged weights.
        x *= call.first;
        return call.second > 0 && !isnan(x) ? call.second * boundedTanh(x / call.second) : x;
    }
}

void main() {
    uint column = gl_GlobalInvocationID.x, row = gl_WorkGroupID.y;
    if (column >= call.width)
        return;
    float gate = call.values.at[row * call.valueStride + column], up = 1;
    if (isGiven(call.gates)) {
        up = gate;
        gate = call.gates.at[row * call.gateStride + column * call.gateStep];
    }
    call.values.at[row * call.valueStride + column] = changed(gate, up);
}
