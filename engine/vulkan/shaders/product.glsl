// What the products share. An input row is aligned, and padded with zeros to whole runs.

#include "weights.glsl"

// With one matrix; with matrix z for head z of each token; or with the expert that each token's choice names.
const uint oneMatrix = 0, eachHead = 1, experts = 2;
layout(constant_id = 3) const uint kind = oneMatrix;
layout(constant_id = 4) const uint tileTokens = 1;

// Plain numbers, since Debian 12's compiler gives an address that it loads too small an alignment.
struct Entry {
    uvec2 weights;
    uvec2 bias;
};
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Entries { Entry at[]; };

layout(push_constant) uniform ProductCall {
    Entry matrix;
    Entries matrices;
    Words codebook;
    Quads inputs;
    Floats outputs;
    Floats choices;
    uint rows, runs, rowBytes, tokens;
    uint inputStride, outputStride; // The first counts quads.
    uint accumulates;
    uint choiceStride, chosen;
    uint jobsForInput; // An expert's job is one choice of one token's. This many in a row read one input.
} call;

Floats bias;

void useMatrix(uint index) {
    weights = Words(kind == oneMatrix ? call.matrix.weights : call.matrices.at[index].weights);
    bias = Floats(kind == oneMatrix ? call.matrix.bias : call.matrices.at[index].bias);
    codebook = call.codebook;
}

// `job` is a token, except for experts.
uint inputOf(uint job) {
    return (kind == eachHead ? job * gl_NumWorkGroups.z + gl_WorkGroupID.z : job / call.jobsForInput) * call.inputStride;
}

void put(uint job, uint row, float sum) {
    uint at = job * call.outputStride + (kind == eachHead ? gl_WorkGroupID.z * call.rows : 0) + row;
    if (isGiven(bias))
        sum += bias.at[row];
    if (call.accumulates != 0)
        sum += call.outputs.at[at];
    call.outputs.at[at] = sum;
}
