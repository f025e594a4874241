#include "engine/model/loading/mixers.h"

#include "engine/model/loading/foreign_formats.h"

#include <cmath>
#include <numeric>

namespace parlor {
namespace {

Linear readQueryKeyValue(TensorReader& tensors, std::size_t width, const AttentionSpec& spec) {
    const std::size_t queryRows = spec.heads * spec.queryPitch();
    const std::size_t keyRows = spec.keyValueHeads * spec.headWidth;
    std::vector<TensorReader::Stored> parts;
    if (const TensorReader::Names fused{"attn_qkv", "self_attn.qkv_proj"}; tensors.hasMatrix(fused)) {
        const TensorReader::Stored all = tensors.stored(fused, queryRows + 2 * keyRows, width);
        parts.push_back(spec.ownsCache ? all : all.rows(0, queryRows));
    } else {
        parts.push_back(
            tensors.stored({"attn_q", "self_attn.q_proj", "self_attn.q_gate_proj", "mixer.q_proj"}, queryRows, width));
        if (spec.ownsCache)
            parts.push_back(tensors.stored({"attn_k", "self_attn.k_proj", "mixer.k_proj"}, keyRows, width));
        if (spec.ownsCache && !spec.valuesAreKeys)
            parts.push_back(tensors.stored({"attn_v", "self_attn.v_proj", "mixer.v_proj"}, keyRows, width));
    }
    if (const std::size_t gateRows = spec.heads * spec.ownGateWidth(); gateRows > 0)
        parts.push_back(tensors.stored({"attn_gate", "self_attn.gate_proj", "self_attn.g_proj"}, gateRows, width));
    return tensors.linear(parts);
}

void readLatentProjections(TensorReader& tensors, LatentAttention& attention) {
    const LatentAttentionSpec& spec = attention.spec;
    const std::size_t rank = spec.latentRank;
    const std::size_t headRows = spec.plainWidth + spec.valueWidth;
    const TensorReader::Names splitKeys{"attn_k_b", "self_attn.embed_q"};
    const bool isSplit = tensors.has(splitKeys);
    const auto keys = isSplit ? tensors.stored(splitKeys, rank, spec.plainWidth, spec.heads)
                              : tensors.stored({"attn_kv_b", "self_attn.kv_b_proj"}, spec.heads * headRows, rank);
    for (std::size_t head = 0; head < spec.heads; ++head)
        attention.queryToLatent.push_back(
            tensors.linear({isSplit ? keys.rows(head * rank, rank)
                                    : transpose(tensors, keys.rows(head * headRows, spec.plainWidth), {0, 1, rank})}));

    const auto values =
        isSplit ? tensors.stored({"attn_v_b", "self_attn.unembed_out"}, spec.valueWidth, rank, spec.heads) : keys;
    for (std::size_t head = 0; head < spec.heads; ++head)
        attention.latentToValue.push_back(tensors.linear(
            {values.rows(isSplit ? head * spec.valueWidth : head * headRows + spec.plainWidth, spec.valueWidth)}));
    if (isSplit)
        tensors.ignore({"attn_kv_b"}); // Some files carry both forms.
}

/// For a matrix whose rows go by key head, with a run of each kind for each: lists all the runs of one kind, and then
/// of the next.
void appendByKind(const TensorReader::Stored& grouped, std::initializer_list<std::size_t> runs,
                  std::vector<TensorReader::Stored>& parts) {
    const std::size_t groupRows = std::reduce(runs.begin(), runs.end());
    std::size_t offset = 0;
    for (const std::size_t run : runs) {
        for (std::size_t first = offset; first < grouped.matrix.rows; first += groupRows)
            parts.push_back(grouped.rows(first, run));
        offset += run;
    }
}

/// A newer converter merges the two that are wide, and the two that are narrow. Qwen3-Next also interleaves them.
Linear readDeltaInput(TensorReader& tensors, std::size_t width, const GatedDeltaSpec& spec) {
    const std::size_t heads = spec.valueHeads;
    const std::size_t gateRows = heads * spec.valueWidth;
    const std::size_t sharers = heads / spec.keyHeads;
    std::vector<TensorReader::Stored> parts;
    if (const TensorReader::Names grouped{"ssm_in", "linear_attn.in_proj_qkvz"}; tensors.hasMatrix(grouped)) {
        appendByKind(tensors.stored(grouped, spec.convolvedWidth() + gateRows, width),
                     {spec.keyWidth, spec.keyWidth, sharers * spec.valueWidth, sharers * spec.valueWidth}, parts);
    } else if (const TensorReader::Names merged{"attn_qkv_gate"}; tensors.hasMatrix(merged)) {
        parts.push_back(tensors.stored(merged, spec.convolvedWidth() + gateRows, width));
    } else {
        parts.push_back(tensors.stored({"attn_qkv", "linear_attn.in_proj_qkv"}, spec.convolvedWidth(), width));
        parts.push_back(tensors.stored({"attn_gate", "linear_attn.in_proj_z"}, gateRows, width));
    }
    if (const TensorReader::Names grouped{"ssm_ba", "linear_attn.in_proj_ba"}; tensors.hasMatrix(grouped)) {
        appendByKind(tensors.stored(grouped, 2 * heads, width), {sharers, sharers}, parts);
    } else if (const TensorReader::Names merged{"ssm_beta_alpha"}; tensors.hasMatrix(merged)) {
        parts.push_back(tensors.stored(merged, 2 * heads, width));
    } else {
        parts.push_back(tensors.stored({"ssm_beta", "linear_attn.in_proj_b"}, heads, width));
        parts.push_back(tensors.stored({"ssm_alpha", "linear_attn.in_proj_a"}, heads, width));
    }
    return tensors.linear(parts);
}

Convolution readConvolution(TensorReader& tensors, TensorReader::Names names, std::size_t channels, std::size_t taps) {
    const std::vector<float> byChannel = tensors.floats(names, {channels, taps});
    std::vector<float> byTap(byChannel.size());
    for (std::size_t i = 0; i < byChannel.size(); ++i)
        byTap[i % taps * channels + i / taps] = byChannel[i];
    return {channels, taps, tensors.place(std::move(byTap))};
}

/// A folder has the logarithms of their magnitudes.
WeightVector readDecayRates(TensorReader& tensors, TensorReader::Names names, std::size_t heads) {
    std::vector<float> rates = tensors.floats(names, {heads});
    if (!tensors.isGguf())
        for (float& rate : rates)
            rate = -std::exp(rate);
    return tensors.place(std::move(rates));
}

} // namespace

std::unique_ptr<Mixer> readMixer(TensorReader& tensors, const ModelSpec& model, const AttentionSpec& spec) {
    auto attention = std::make_unique<Attention>();
    attention->spec = spec;
    attention->queryKeyValue = readQueryKeyValue(tensors, model.width, spec);
    attention->output = tensors.linear({"attn_output", "self_attn.o_proj", "self_attn.out_proj", "mixer.o_proj"},
                                       model.width, spec.heads * spec.headWidth);
    if (spec.queryKeyNorm == AttentionSpec::QueryKeyNorm::EachHeadWithoutWeights) {
        attention->queryNorm = attention->keyNorm = tensors.normWithoutWeights(spec.headWidth);
    } else if (spec.queryKeyNorm != AttentionSpec::QueryKeyNorm::None) {
        const bool eachHead = spec.queryKeyNorm == AttentionSpec::QueryKeyNorm::EachHead;
        attention->queryNorm = tensors.norm({"attn_q_norm", "self_attn.q_norm", "self_attn.q_layernorm"},
                                            spec.headWidth * (eachHead ? 1 : spec.heads));
        if (spec.ownsCache)
            attention->keyNorm = tensors.norm({"attn_k_norm", "self_attn.k_norm", "self_attn.k_layernorm"},
                                              spec.headWidth * (eachHead ? 1 : spec.keyValueHeads));
    }
    if (!spec.ownsCache) // Files may still carry what such a layer never uses.
        for (const char* name :
             {"attn_k", "attn_v", "attn_k_norm", "self_attn.k_proj", "self_attn.v_proj", "self_attn.k_norm"})
            tensors.ignore({name});
    if (spec.normsValues)
        attention->valueNorm = tensors.normWithoutWeights(spec.headWidth);
    if (spec.hasSinkLogits)
        attention->sinkLogits =
            tensors.vector({"attn_sinks", "self_attn.sinks", "self_attn.softmax_offset"}, spec.heads);
    return attention;
}

std::unique_ptr<Mixer> readMixer(TensorReader& tensors, const ModelSpec& model, const LatentAttentionSpec& spec) {
    auto attention = std::make_unique<LatentAttention>();
    attention->spec = spec;
    const std::size_t queryRows = spec.heads * (spec.plainWidth + spec.rotatedWidth);
    attention->input = tensors.linear(
        {spec.queryRank > 0 ? tensors.stored({"attn_q_a", "self_attn.q_a_proj"}, spec.queryRank, model.width)
                            : tensors.stored({"attn_q", "self_attn.q_proj"}, queryRows, model.width),
         tensors.stored({"attn_kv_a_mqa", "self_attn.kv_a_proj_with_mqa"}, spec.latentRank + spec.rotatedWidth,
                        model.width)});
    if (spec.queryRank > 0) {
        attention->queryNorm = {tensors.vector({"attn_q_a_norm", "self_attn.q_a_layernorm"}, spec.queryRank),
                                spec.normEpsilon};
        attention->queryUp = tensors.linear({"attn_q_b", "self_attn.q_b_proj"}, queryRows, spec.queryRank);
    }
    attention->latentNorm = {tensors.vector({"attn_kv_a_norm", "self_attn.kv_a_layernorm"}, spec.latentRank),
                             spec.normEpsilon};
    readLatentProjections(tensors, *attention);
    attention->output = tensors.linear({"attn_output", "self_attn.o_proj"}, model.width, spec.heads * spec.valueWidth);
    return attention;
}

std::unique_ptr<Mixer> readMixer(TensorReader& tensors, const ModelSpec& model, const GatedDeltaSpec& spec) {
    auto delta = std::make_unique<GatedDelta>();
    GatedDeltaRule& rule = delta->rule;
    rule.spec = spec;
    const std::size_t heads = spec.valueHeads;
    delta->input = readDeltaInput(tensors, model.width, spec);
    rule.convolution = readConvolution(tensors, {"ssm_conv1d", "linear_attn.conv1d"}, spec.convolvedWidth(), spec.taps);
    rule.decayRates = readDecayRates(tensors, {"ssm_a", "linear_attn.A_log"}, heads);
    rule.decayBiases = tensors.vector({"ssm_dt.bias", "linear_attn.dt_bias"}, heads);
    // This norm's weights never have the model's offset.
    rule.resultNorm = {tensors.vector({"ssm_norm", "linear_attn.norm"}, spec.valueWidth), model.normEpsilon};
    delta->output = tensors.linear({"ssm_out", "linear_attn.out_proj"}, model.width, heads * spec.valueWidth);
    return delta;
}

std::unique_ptr<Mixer> readMixer(TensorReader& tensors, const ModelSpec& model, const ShortConvolutionSpec& spec) {
    auto mixer = std::make_unique<ShortConvolution>();
    mixer->input = tensors.linear({"shortconv.in_proj", "conv.in_proj"}, 3 * model.width, model.width);
    mixer->convolution = readConvolution(tensors, {"shortconv.conv", "conv.conv"}, model.width, spec.taps);
    if (const TensorReader::Names bias{"shortconv.conv.bias", "conv.conv.bias"}; tensors.has(bias))
        mixer->convolution.bias = tensors.vector(bias, model.width);
    mixer->output = tensors.linear({"shortconv.out_proj", "conv.out_proj"}, model.width, model.width);
    return mixer;
}

std::unique_ptr<Mixer> readMixer(TensorReader& tensors, const ModelSpec& model, const Mamba2Spec& spec) {
    auto mamba = std::make_unique<Mamba2>();
    SelectiveScan& scan = mamba->scan;
    scan.spec = spec;
    const std::size_t inner = spec.innerWidth();
    const std::size_t channels = spec.convolvedWidth();
    mamba->input =
        tensors.linear({"ssm_in", "mamba.in_proj", "mixer.in_proj"}, inner + channels + spec.heads, model.width);
    scan.convolution = readConvolution(tensors, {"ssm_conv1d", "mamba.conv1d", "mixer.conv1d"}, channels, spec.taps);
    if (const TensorReader::Names bias{"ssm_conv1d.bias", "mamba.conv1d.bias", "mixer.conv1d.bias"}; tensors.has(bias))
        scan.convolution.bias = tensors.vector(bias, channels);
    scan.stepBiases = tensors.vector({"ssm_dt.bias", "mamba.dt_bias", "mixer.dt_bias"}, spec.heads);
    scan.decayRates = readDecayRates(tensors, {"ssm_a", "mamba.A_log", "mixer.A_log"}, spec.heads);
    scan.skips = tensors.vector({"ssm_d", "mamba.D", "mixer.D"}, spec.heads);

    const std::size_t groupWidth = inner / spec.groups;
    const std::vector<float> weights =
        tensors.floats({"ssm_norm", "mamba.norm", "mixer.norm"},
                       tensors.isGguf() ? TensorReader::Shape{spec.groups, groupWidth} : TensorReader::Shape{inner});
    for (std::size_t first = 0; first < inner; first += groupWidth)
        mamba->groupNorms.push_back(
            {tensors.place(std::vector(weights.data() + first, weights.data() + first + groupWidth)),
             model.normEpsilon});
    mamba->output = tensors.linear({"ssm_out", "mamba.out_proj", "mixer.out_proj"}, model.width, inner);
    return mamba;
}

} // namespace parlor
