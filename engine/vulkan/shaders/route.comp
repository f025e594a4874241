#version 460

// Picks each row's experts. An expert's rank is the number of those that beat it, so no thread waits for a sort.

#include "common.glsl"
#include "sum.glsl"

layout(local_size_x = 64) in;

const uint mostExperts = 1024;

layout(push_constant) uniform RouteCall {
    Floats logits, choices, choiceBias, expertScales;
    uint logitStride, choiceStride;
    uint experts, chosen, groups, chosenGroups, groupLeaders;
    uint isSoftmax, normalizes;
    float scale;
} call;

shared float scores[mostExperts], merits[mostExperts], groupMerits[mostExperts];
shared uint picks[mostExperts];

uint own;

void score() {
    uint from = gl_WorkGroupID.x * call.logitStride;
    float peak = lowest, total = 0;
    for (uint expert = 0; expert < call.experts; ++expert)
        peak = max(peak, call.logits.at[from + expert]);
    for (uint expert = own; expert < call.experts; expert += 64) {
        float logit = call.logits.at[from + expert];
        total += scores[expert] = call.isSoftmax != 0 ? exp(logit - peak) : sigmoid(logit);
    }
    total = workgroupSum(total);
    for (uint expert = own; expert < call.experts; expert += 64) {
        float merit = scores[expert] /= call.isSoftmax != 0 ? total : 1;
        if (isGiven(call.choiceBias))
            merit += call.choiceBias.at[expert];
        merits[expert] = merit;
        // Scores that are not numbers leave places empty, and those must still name an expert.
        picks[expert] = 0;
    }
    barrier();
}

void keepBestGroups() {
    uint size = call.experts / call.groups;
    for (uint group = own; group < call.groups; group += 64) {
        float best = lowest, second = lowest;
        for (uint expert = group * size; expert < (group + 1) * size; ++expert) {
            second = max(second, min(best, merits[expert]));
            best = max(best, merits[expert]);
        }
        groupMerits[group] = best + (call.groupLeaders > 1 && size > 1 ? second : 0);
    }
    barrier();
    for (uint expert = own; expert < call.experts; expert += 64) {
        uint group = expert / size, rank = 0;
        for (uint other = 0; other < call.groups; ++other)
            rank += uint(groupMerits[other] > groupMerits[group] || (groupMerits[other] == groupMerits[group] && other < group));
        if (rank >= call.chosenGroups)
            merits[expert] = lowest;
    }
    barrier();
}

void main() {
    own = gl_LocalInvocationID.x;
    score();
    if (call.groups > 1)
        keepBestGroups();
    for (uint expert = own; expert < call.experts; expert += 64) {
        uint rank = 0;
        for (uint other = 0; other < call.experts; ++other)
            rank += uint(merits[other] > merits[expert] || (merits[other] == merits[expert] && other < expert));
        if (rank < call.chosen)
            picks[rank] = expert;
    }
    barrier();

    float total = 1e-20;
    for (uint place = 0; place < call.chosen; ++place)
        total += scores[picks[place]];
    uint to = gl_WorkGroupID.x * call.choiceStride;
    for (uint place = own; place < call.chosen; place += 64) {
        float weight = scores[picks[place]] * call.scale / (call.normalizes != 0 ? total : 1);
        if (isGiven(call.expertScales))
            weight *= call.expertScales.at[picks[place]];
        call.choices.at[to + place] = float(picks[place]);
        call.choices.at[to + call.chosen + place] = weight;
    }
}
