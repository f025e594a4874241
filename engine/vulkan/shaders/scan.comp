#version 460

// The gated delta rule or Mamba-2's scan, as device/weights.h defines them. The columns of a head's matrix do not affect
// one another, so each thread keeps one through all the rows.

#include "common.glsl"

layout(local_size_x = 64) in;

layout(constant_id = 0) const uint keyWidth = 1;
layout(constant_id = 1) const bool isDelta = true;

layout(push_constant) uniform ScanCall {
    Floats mixed, logits, outputs;
    Floats before, after; // They may be the same.
    Floats rates, biases, skips;
    uint rows, mixedStride, logitStride, outputStride;
    uint valueWidth, queriesAt, keysAt, valuesAt;
    uint keyHeads, keyHeadsRepeat;
} call;

void main() {
    uint column = gl_GlobalInvocationID.x, head = gl_WorkGroupID.y, heads = gl_NumWorkGroups.y;
    if (column >= call.valueWidth)
        return;
    uint keyHead = call.keyHeadsRepeat != 0 ? head % call.keyHeads : head * call.keyHeads / heads;
    uint kept = head * keyWidth * call.valueWidth + column;
    float state[keyWidth];
    [[unroll]] for (uint i = 0; i < keyWidth; ++i)
        state[i] = call.before.at[kept + i * call.valueWidth];

    for (uint row = 0; row < call.rows; ++row) {
        uint query = row * call.mixedStride + call.queriesAt + keyHead * keyWidth;
        uint key = row * call.mixedStride + call.keysAt + keyHead * keyWidth;
        uint logit = row * call.logitStride + head;
        float value = call.mixed.at[row * call.mixedStride + call.valuesAt + head * call.valueWidth + column];
        float pace = softplus(call.logits.at[logit + (isDelta ? heads : 0)] + call.biases.at[head]);
        float decay = exp(call.rates.at[head] * pace);

        float written = pace * value;
        if (isDelta) {
            float recalled = 0, squares = 1e-6;
            [[unroll]] for (uint i = 0; i < keyWidth; ++i) {
                float k = call.mixed.at[key + i];
                recalled += k * state[i];
                squares += k * k;
            }
            float unit = inversesqrt(squares);
            written = unit * sigmoid(call.logits.at[logit]) * (value - decay * unit * recalled);
        }
        float result = 0, squares = 1e-6;
        [[unroll]] for (uint i = 0; i < keyWidth; ++i) {
            float q = call.mixed.at[query + i];
            state[i] = decay * state[i] + call.mixed.at[key + i] * written;
            result += q * state[i];
            squares += q * q;
        }
        call.outputs.at[row * call.outputStride + head * call.valueWidth + column] =
            isDelta ? result * inversesqrt(squares * float(keyWidth)) : result + call.skips.at[head] * value;
    }

    [[unroll]] for (uint i = 0; i < keyWidth; ++i)
        call.after.at[kept + i * call.valueWidth] = state[i];
}
