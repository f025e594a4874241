#version 460

// A product for a few tokens, which waits for memory. A team of threads shares a few rows, and takes their runs in turn.

#include "common.glsl"
#include "product.glsl"

layout(local_size_x = 64) in;

// An input is several times the size of a weight, so each serves as many rows as the registers allow.
const uint groupRows = 8, teamRows = tileTokens == 1 ? 4 : 2, lanes = 64 * teamRows / groupRows;

shared float partial[groupRows * tileTokens * lanes];

uint rowStarts[teamRows], inputStarts[tileTokens];
float sums[teamRows][tileTokens];

void addDecodedRun(uint run) {
    [[unroll]] for (uint quad = 0; quad < 8; ++quad) {
        vec4 factors[teamRows];
        [[unroll]] for (uint row = 0; row < teamRows; ++row)
            factors[row] = quadOf(rowStarts[row], run, quad);
        [[unroll]] for (uint token = 0; token < tileTokens; ++token) {
            vec4 x = call.inputs.at[inputStarts[token] + 8 * run + quad];
            [[unroll]] for (uint row = 0; row < teamRows; ++row)
                sums[row][token] += dot(factors[row], x);
        }
    }
}

// For one token, it is cheaper to scale the sums than the weights.
void addCodedRun(uint run) {
    [[unroll]] for (uint first = 0; first < 8; first += 4) {
        vec4 x[4];
        [[unroll]] for (uint i = 0; i < 4; ++i)
            x[i] = call.inputs.at[inputStarts[0] + 8 * run + first + i];
        float total = dot(x[0] + x[1] + x[2] + x[3], vec4(1));
        [[unroll]] for (uint row = 0; row < teamRows; ++row) {
            Coded coded;
            float sum = 0;
            [[unroll]] for (uint i = 0; i < 4; ++i) {
                coded = codedQuadOf(rowStarts[row], run, first + i);
                sum += dot(numbersOf(coded), x[i]);
            }
            sums[row][0] += coded.scale * sum + coded.offset * total;
        }
    }
}

void main() {
    uint own = gl_LocalInvocationID.x, lane = own % lanes, team = own / lanes;
    uint firstJob = gl_WorkGroupID.y * tileTokens;
    uint firstRow = gl_WorkGroupID.x * groupRows;
    useMatrix(kind == experts
                  ? uint(call.choices.at[firstJob / call.chosen * call.choiceStride + firstJob % call.chosen])
                  : gl_WorkGroupID.z);
    [[unroll]] for (uint row = 0; row < teamRows; ++row) {
        rowStarts[row] = min(firstRow + team * teamRows + row, call.rows - 1) * call.rowBytes;
        [[unroll]] for (uint token = 0; token < tileTokens; ++token)
            sums[row][token] = 0;
    }
    [[unroll]] for (uint token = 0; token < tileTokens; ++token)
        inputStarts[token] = inputOf(min(firstJob + token, call.tokens - 1));

    for (uint run = lane; run < call.runs; run += lanes) {
        if (tileTokens > 1 || type <= BF16)
            addDecodedRun(run);
        else
            addCodedRun(run);
    }

    [[unroll]] for (uint row = 0; row < teamRows; ++row)
        [[unroll]] for (uint token = 0; token < tileTokens; ++token)
            partial[(token * groupRows + team * teamRows + row) * lanes + lane] = sums[row][token];
    barrier();
    uint row = firstRow + own % groupRows, job = firstJob + own / groupRows;
    if (own < groupRows * tileTokens && row < call.rows && job < call.tokens) {
        float sum = 0;
        [[unroll]] for (uint i = 0; i < lanes; ++i)
            sum += partial[own * lanes + i];
        put(job, row, sum);
    }
}
