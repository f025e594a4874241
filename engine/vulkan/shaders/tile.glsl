// What the products for many tokens share. They wait for arithmetic. A workgroup takes 128 rows and a tile of tokens, a
// run at a time, of which each thread decodes one row's.

#include "product.glsl"

layout(local_size_x = 128) in;

const uint tileRows = 128;
// Without cooperative matrices, a thread sums every sixteenth row for every eighth token.
const uint ownRows = 8, ownTokens = tileTokens / 8;

uint firstRow, firstPlace, jobs;
uint decodedRow;

// Of a place in the tile. An expert's row of `choices` has the number of its jobs, and then those.
uint jobAt(uint place) {
    place = min(firstPlace + place, jobs - 1);
    return kind == experts ? uint(call.choices.at[gl_WorkGroupID.z * call.choiceStride + 1 + place]) : place;
}

// Returns whether the tile has any jobs.
bool beginTile() {
    firstRow = gl_WorkGroupID.x * tileRows;
    firstPlace = gl_WorkGroupID.y * tileTokens;
    jobs = kind == experts ? uint(call.choices.at[gl_WorkGroupID.z * call.choiceStride]) : call.tokens;
    useMatrix(gl_WorkGroupID.z);
    decodedRow = min(firstRow + gl_LocalInvocationID.x, call.rows - 1) * call.rowBytes;
    return firstPlace < jobs;
}

void putInTile(uint place, uint row, float sum) {
    if (firstPlace + place < jobs && firstRow + row < call.rows)
        put(jobAt(place), firstRow + row, sum);
}

uint ownRow(uint index) {
    return 16 * index + gl_LocalInvocationID.x % 16;
}

uint ownPlace(uint index) {
    return 8 * index + gl_LocalInvocationID.x / 16;
}

#define FOR_OWN_SUMS \
    [[unroll]] for (uint token = 0; token < ownTokens; ++token) [[unroll]] for (uint row = 0; row < ownRows; ++row)

// Quad `quad` of a run of inputs as round_inputs.comp has left it.
uvec4 roundedQuad(uint start, uint run, uint quad) {
    return WordQuads(call.inputs).at[start + 8 * run + quad];
}

// What undoes its scaling of a row of halves.
float factorOfHalves(uint place) {
    return uintBitsToFloat(roundedQuad(inputOf(jobAt(place)), 0, 4).x);
}
