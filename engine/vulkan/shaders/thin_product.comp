#version 460

// A product for a few tokens, which waits for memory. Sixteen threads share two rows, and each takes every sixteenth
// run.

#include "common.glsl"
#include "product.glsl"

layout(local_size_x = 64) in;

const uint lanes = 16, teamRows = 2, groupRows = 64 / lanes * teamRows;

shared float partial[groupRows * tileTokens * lanes];

void main() {
    uint lane = gl_LocalInvocationID.x % lanes, team = gl_LocalInvocationID.x / lanes;
    uint firstJob = gl_WorkGroupID.y * tileTokens;
    uint firstRow = gl_WorkGroupID.x * groupRows;
    useMatrix(kind == experts
                  ? uint(call.choices.at[firstJob / call.chosen * call.choiceStride + firstJob % call.chosen])
                  : gl_WorkGroupID.z);

    float sums[teamRows][tileTokens];
    [[unroll]] for (uint row = 0; row < teamRows; ++row)
        [[unroll]] for (uint token = 0; token < tileTokens; ++token)
            sums[row][token] = 0;
    for (uint run = lane; run < call.runs; run += lanes) {
        [[unroll]] for (uint quad = 0; quad < 8; ++quad) {
            vec4 factors[teamRows];
            [[unroll]] for (uint row = 0; row < teamRows; ++row)
                factors[row] = quadOf(min(firstRow + team * teamRows + row, call.rows - 1) * call.rowBytes, run, quad);
            [[unroll]] for (uint token = 0; token < tileTokens; ++token) {
                vec4 x = call.inputs.at[inputOf(min(firstJob + token, call.tokens - 1)) + 8 * run + quad];
                [[unroll]] for (uint row = 0; row < teamRows; ++row)
                    sums[row][token] += dot(factors[row], x);
            }
        }
    }

    [[unroll]] for (uint row = 0; row < teamRows; ++row)
        [[unroll]] for (uint token = 0; token < tileTokens; ++token)
            partial[(token * groupRows + team * teamRows + row) * lanes + lane] = sums[row][token];
    barrier();
    uint own = gl_LocalInvocationID.x;
    uint row = firstRow + own % groupRows, job = firstJob + own / groupRows;
    if (own < groupRows * tileTokens && row < call.rows && job < call.tokens) {
        float sum = 0;
        [[unroll]] for (uint i = 0; i < lanes; ++i)
            sum += partial[own * lanes + i];
        put(job, row, sum);
    }
}
