#include "engine/model/loading/mixers.h"

namespace parlor {
namespace {

Linear readQueryKeyValue(TensorReader& tensors, std::size_t width, const AttentionSpec& spec) {
    const std::size_t queryRows = spec.heads * spec.headWidth * (spec.hasOutputGate ? 2 : 1);
    const std::size_t keyRows = spec.keyValueHeads * spec.headWidth;
    if (const TensorReader::Names fused{"attn_qkv", "self_attn.qkv_proj"}; tensors.has(fused))
        return tensors.linear(fused, queryRows + 2 * keyRows, width);

    std::vector parts{tensors.stored({"attn_q", "self_attn.q_proj"}, queryRows, width)};
    if (spec.ownsCache)
        parts.push_back(tensors.stored({"attn_k", "self_attn.k_proj"}, keyRows, width));
    if (spec.ownsCache && !spec.valuesAreKeys)
        parts.push_back(tensors.stored({"attn_v", "self_attn.v_proj"}, keyRows, width));
    return tensors.linear(parts);
}

} // namespace

std::unique_ptr<Mixer> readMixer(TensorReader& tensors, const ModelSpec& model, const AttentionSpec& spec) {
    auto attention = std::make_unique<Attention>();
    attention->spec = spec;
    attention->queryKeyValue = readQueryKeyValue(tensors, model.width, spec);
    attention->output = tensors.linear({"attn_output", "self_attn.o_proj", "self_attn.out_proj"}, model.width,
                                       spec.heads * spec.headWidth);
    if (spec.queryKeyNorm != AttentionSpec::QueryKeyNorm::None) {
        const bool eachHead = spec.queryKeyNorm == AttentionSpec::QueryKeyNorm::EachHead;
        attention->queryNorm = tensors.norm({"attn_q_norm", "self_attn.q_norm", "self_attn.q_layernorm"},
                                            spec.headWidth * (eachHead ? 1 : spec.heads));
        if (spec.ownsCache)
            attention->keyNorm = tensors.norm({"attn_k_norm", "self_attn.k_norm", "self_attn.k_layernorm"},
                                              spec.headWidth * (eachHead ? 1 : spec.keyValueHeads));
    }
    if (spec.normsValues)
        attention->valueNorm = Norm{std::vector(spec.headWidth, 1.0F), model.normEpsilon};
    if (spec.hasSinkLogits)
        attention->sinkLogits = tensors.floats({"attn_sinks", "self_attn.sinks"}, {spec.heads});
    return attention;
}

} // namespace parlor
