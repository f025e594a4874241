#version 460

// Attention over a stretch of positions, with a running softmax. A workgroup has a few queries that read the same keys,
// and takes 64 positions at a time: each thread scores one, and then sums four dimensions of some of their values. It
// leaves shares, each with its peak and its total, for finish_attending to join.

#include "common.glsl"

layout(local_size_x = 64) in;

layout(constant_id = 0) const uint type = F32;
layout(constant_id = 1) const uint queries = 1;
layout(constant_id = 2) const uint keyQuads = 8; // This and the next are whole runs.
layout(constant_id = 3) const uint valueQuads = 8;
layout(constant_id = 4) const uint lanes = 8; // The threads that share one value: a power of two.

const uint teams = 64 / lanes, ownQuads = (valueQuads + lanes - 1) / lanes;

layout(push_constant) uniform AttendCall {
    Quads queries;
    Words ring;
    Quads shares;
    uint rows, groupHeads, position;
    uint slotWords, headWords, valueOffset, sinks, slots;
    // A row at p sees from max(first, p + 1 - span) to p or, if it is not 0, to `wholeEnd`; and never `end` or more.
    uint first, span, wholeEnd, end;
    uint stretches, firstShare, shareCount;
    float scale, softCap, growthRate;
    uint growthPeriod, lastGrowing;
} call;

shared vec4 loaded[queries * keyQuads];
shared float scores[queries * 64];
shared float peaks[queries], fades[queries];

layout(buffer_reference, std430, buffer_reference_align = 8) buffer Pairs { uvec2 at[]; };

vec4 cached(uint head, uint quad, uint quads) {
    if (type == F32)
        return Quads(call.ring).at[head / 4 + quad];
    if (type == F16) {
        uvec2 words = Pairs(call.ring).at[head / 2 + quad];
        return vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y));
    }
    return signedBytes(call.ring.at[head + quad]) * uintBitsToFloat(call.ring.at[head + quads + quad / 8]);
}

uint headAt(uint position) {
    return slotOf(position, call.sinks, call.slots) * call.slotWords + gl_WorkGroupID.y * call.headWords;
}

// The last tile repeats its last query.
uint rowOf(uint query) {
    return min((gl_WorkGroupID.x * queries + query) / call.groupHeads, call.rows - 1);
}

// Among all the heads of all the rows.
uint indexOf(uint query) {
    return (rowOf(query) * gl_NumWorkGroups.y + gl_WorkGroupID.y) * call.groupHeads +
           (gl_WorkGroupID.x * queries + query) % call.groupHeads;
}

uvec2 seenBy(uint query) {
    uint after = call.position + rowOf(query) + 1;
    return uvec2(max(call.first, after - min(after, call.span)), min(call.wholeEnd != 0 ? call.wholeEnd : after, call.end));
}

float scaleOf(uint query) {
    uint periods = min(call.position + rowOf(query), call.lastGrowing) / call.growthPeriod;
    return call.scale * (call.growthRate != 0 ? 1 + call.growthRate * log(1 + float(periods)) : 1);
}

void score(uint position, uint end) {
    float sums[queries];
    [[unroll]] for (uint query = 0; query < queries; ++query)
        sums[query] = 0;
    if (position < end) {
        uint key = headAt(position);
        for (uint quad = 0; quad < keyQuads; ++quad) {
            vec4 numbers = cached(key, quad, keyQuads);
            [[unroll]] for (uint query = 0; query < queries; ++query)
                sums[query] += dot(numbers, loaded[query * keyQuads + quad]);
        }
    }
    [[unroll]] for (uint query = 0; query < queries; ++query) {
        uvec2 seen = seenBy(query);
        float sum = call.softCap > 0 ? call.softCap * boundedTanh(sums[query] / call.softCap) : sums[query];
        scores[query * 64 + gl_LocalInvocationID.x] = position >= seen.x && position < min(seen.y, end) ? sum : lowest;
    }
}

// Turns the scores into weights, below the highest so far.
void weigh() {
    uint own = gl_LocalInvocationID.x;
    barrier();
    if (own < queries) {
        float peak = peaks[own];
        for (uint i = 0; i < 64; ++i)
            peak = max(peak, scores[own * 64 + i]);
        fades[own] = exp(max(peaks[own] - peak, -200.0));
        peaks[own] = peak;
    }
    barrier();
    [[unroll]] for (uint query = 0; query < queries; ++query) {
        float given = scores[query * 64 + own];
        scores[query * 64 + own] = given == lowest ? 0 : exp(given - peaks[query]);
    }
    barrier();
}

void main() {
    uint own = gl_LocalInvocationID.x, lane = own % lanes, team = own / lanes;
    for (uint i = own; i < queries * keyQuads; i += 64)
        loaded[i] = call.queries.at[indexOf(i / keyQuads) * keyQuads + i % keyQuads] * scaleOf(i / keyQuads);
    if (own < queries)
        peaks[own] = lowest;
    barrier();

    uint begin = seenBy(0).x, end = max(begin, seenBy(queries - 1).y);
    uint size = (end - begin + call.stretches - 1) / call.stretches;
    begin += gl_WorkGroupID.z * size;
    end = min(end, begin + size);

    vec4 sums[queries][ownQuads];
    float totals[queries];
    [[unroll]] for (uint query = 0; query < queries; ++query) {
        totals[query] = 0;
        [[unroll]] for (uint i = 0; i < ownQuads; ++i)
            sums[query][i] = vec4(0);
    }
    for (uint start = begin; start < end; start += 64) {
        score(start + own, end);
        weigh();
        [[unroll]] for (uint query = 0; query < queries; ++query) {
            totals[query] *= fades[query];
            [[unroll]] for (uint i = 0; i < ownQuads; ++i)
                sums[query][i] *= fades[query];
        }
        for (uint place = team; place < min(64, end - start); place += teams) {
            uint value = headAt(start + place) + call.valueOffset;
            vec4 numbers[ownQuads];
            [[unroll]] for (uint i = 0; i < ownQuads; ++i)
                numbers[i] = cached(value, min(lane + i * lanes, valueQuads - 1), valueQuads);
            [[unroll]] for (uint query = 0; query < queries; ++query) {
                float weight = scores[query * 64 + place];
                totals[query] += weight;
                [[unroll]] for (uint i = 0; i < ownQuads; ++i)
                    sums[query][i] += weight * numbers[i];
            }
        }
        barrier();
    }

    [[unroll]] for (uint query = 0; query < queries; ++query) {
        if (gl_WorkGroupID.x * queries + query < call.rows * call.groupHeads) {
            uint share = (indexOf(query) * call.shareCount + call.firstShare + gl_WorkGroupID.z * teams + team) * (valueQuads + 1);
            if (lane == 0)
                call.shares.at[share] = vec4(peaks[query], totals[query], 0, 0);
            [[unroll]] for (uint i = 0; i < ownQuads; ++i)
                if (lane + i * lanes < valueQuads)
                    call.shares.at[share + 1 + lane + i * lanes] = sums[query][i];
        }
    }
}
