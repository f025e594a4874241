#version 460

// Decodes the rows of a table that some tokens name.

#include "common.glsl"
#include "weights.glsl"

layout(local_size_x = 64) in;

struct Place {
    uvec2 weights;
    uint at; // In bytes.
};
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Places { Place at[]; };

layout(push_constant) uniform LookUpCall {
    Places places;
    Words codebook;
    Quads outputs;
    uint quads; // Of an output row, which is whole runs.
} call;

void main() {
    uint quad = gl_GlobalInvocationID.x, token = gl_WorkGroupID.y;
    if (quad >= call.quads)
        return;
    weights = Words(call.places.at[token].weights);
    codebook = call.codebook;
    call.outputs.at[token * call.quads + quad] = quadOf(call.places.at[token].at, quad / 8, quad % 8);
}
