#include "engine/model/loading/build_model.h"

#include "engine/model/loading/mixers.h"

namespace parlor {
namespace {

FeedForward readDense(TensorReader& tensors, std::size_t width, const LayerSpec& spec) {
    const std::size_t units = spec.denseUnits;
    FeedForward dense;
    dense.activation = spec.activation;
    if (const TensorReader::Names gate{"ffn_gate", "mlp.gate_proj", "feed_forward.w1"}; tensors.has(gate)) {
        dense.gate = tensors.linear(gate, units, width);
        dense.up = tensors.linear({"ffn_up", "mlp.up_proj", "feed_forward.w3"}, units, width);
    } else {
        const auto fused = tensors.stored({"ffn_up", "mlp.gate_up_proj"}, 2 * units, width);
        dense.gate = tensors.linear({fused.rows(0, units)});
        dense.up = tensors.linear({fused.rows(units, units)});
    }
    dense.down = tensors.linear({"ffn_down", "mlp.down_proj", "feed_forward.w2"}, width, units);
    return dense;
}

Layer readLayer(TensorReader& tensors, const ModelSpec& model, const LayerSpec& spec) {
    Layer layer;
    if (spec.norms != NormPlacement::After) {
        layer.mixerNorms.before = tensors.norm({"attn_norm", "input_layernorm", "operator_norm"}, model.width);
        // Where no norm follows attention, that name is given to the one before the feed-forward.
        layer.denseNorms.before =
            spec.norms == NormPlacement::Both
                ? tensors.norm({"ffn_norm", "pre_feedforward_layernorm"}, model.width)
                : tensors.norm({"ffn_norm", "post_attention_layernorm", "post_attention_norm"}, model.width);
    }
    if (spec.norms != NormPlacement::Before) {
        layer.mixerNorms.after = tensors.norm({"post_attention_norm", "post_attention_layernorm"}, model.width);
        layer.denseNorms.after = tensors.norm({"post_ffw_norm", "post_feedforward_layernorm"}, model.width);
    }
    layer.mixer = std::visit([&](const auto& mixer) { return readMixer(tensors, model, mixer); }, spec.mixer);
    layer.dense = readDense(tensors, model.width, spec);
    return layer;
}

} // namespace

Model buildModel(const Checkpoint& checkpoint, const ModelSpec& spec, const TensorReader::Place& place) {
    TensorReader tensors(checkpoint, spec, place);
    Model model;
    model.spec = spec;
    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        tensors.enterLayer(index);
        model.layers.push_back(readLayer(tensors, spec, spec.layers[index]));
    }

    tensors.enterLayer(std::nullopt);
    model.finalNorm = tensors.norm({"output_norm", "norm", "embedding_norm", "token_embd_norm"}, spec.width);
    const auto embedding = tensors.stored({"token_embd", "embed_tokens"}, spec.vocabulary, spec.width);
    const TensorReader::Names output{"output", "lm_head"};
    if (spec.tiedOutput) {
        tensors.ignore(output);
        model.output = tensors.linear({embedding});
        model.embedding = model.output.parts.front();
    } else {
        model.output = tensors.linear(output, spec.vocabulary, spec.width);
        model.embedding = embedding.matrix; // Stays in its file: a chat needs few of its rows.
    }
    tensors.refuseUnused();
    return model;
}

} // namespace parlor
