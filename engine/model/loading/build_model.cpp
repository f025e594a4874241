#include "engine/model/loading/build_model.h"

#include "engine/model/loading/feed_forwards.h"
#include "engine/model/loading/mixers.h"
#include "engine/model/loading/prediction_heads.h"

#include <utility>

namespace parlor {
namespace {

void readNorms(TensorReader& tensors, const ModelSpec& model, const LayerSpec& spec, Layer& layer) {
    if (spec.isMixerAlone || std::holds_alternative<NoMixer>(spec.mixer)) {
        NormsAround& norms = spec.isMixerAlone ? layer.mixerNorms : layer.feedForwardNorms;
        norms.before = tensors.norm({"attn_norm", "norm"}, model.width);
        return;
    }
    if (spec.norms != NormPlacement::After) {
        layer.mixerNorms.before = tensors.norm({"attn_norm", "input_layernorm", "operator_norm"}, model.width);
        // Where no norm follows attention, that name is given to the one before the feed-forward.
        layer.feedForwardNorms.before =
            spec.norms == NormPlacement::Both
                ? tensors.norm({"ffn_norm", "pre_feedforward_layernorm"}, model.width)
                : tensors.norm({"ffn_norm", "post_attention_layernorm", "post_attention_norm"}, model.width);
    }
    if (spec.norms != NormPlacement::Before) {
        const auto later = [&](TensorReader::Names names) {
            return Norm{tensors.norm(names, model.width).weights, model.laterNormEpsilon.value_or(model.normEpsilon)};
        };
        layer.mixerNorms.after = later({"post_attention_norm", "post_attention_layernorm", "post_operator_norm"});
        layer.feedForwardNorms.after = later({"post_ffw_norm", "post_feedforward_layernorm", "post_ffn_norm"});
    }
    if (spec.denseUnits > 0 && spec.experts) {
        layer.denseNorms = {std::exchange(layer.feedForwardNorms.before, std::nullopt),
                            tensors.norm({"post_ffw_norm_1", "post_feedforward_layernorm_1"}, model.width)};
        layer.expertNorms = {tensors.norm({"pre_ffw_norm_2", "pre_feedforward_layernorm_2"}, model.width),
                             tensors.norm({"post_ffw_norm_2", "post_feedforward_layernorm_2"}, model.width)};
    }
}

Layer readLayer(TensorReader& tensors, const ModelSpec& model, const LayerSpec& spec) {
    Layer layer;
    readNorms(tensors, model, spec, layer);
    layer.mixer = std::visit([&](const auto& mixer) { return readMixer(tensors, model, mixer); }, spec.mixer);
    if (spec.denseUnits > 0)
        layer.dense = readDense(tensors, model, spec);
    if (spec.experts)
        layer.experts = readExperts(tensors, model, *spec.experts, spec);
    if (const std::size_t width = model.layerEmbeddingWidth; width > 0) {
        layer.embeddingGate = {tensors.linear({"inp_gate", "per_layer_input_gate"}, width, model.width),
                               tensors.linear({"proj", "per_layer_projection"}, model.width, width), spec.activation};
        layer.embeddingGateNorms.after = tensors.norm({"post_norm", "post_per_layer_input_norm"}, model.width);
    }
    if (model.scalesLayers)
        layer.outputScale = tensors.floats({"layer_output_scale", "layer_scalar"}, {1}).front();
    return layer;
}

LayerEmbeddings readLayerEmbeddings(TensorReader& tensors, const ModelSpec& spec) {
    const std::size_t width = spec.layers.size() * spec.layerEmbeddingWidth;
    return {tensors.stored({"per_layer_token_embd", "embed_tokens_per_layer"}, spec.vocabulary, width).matrix,
            tensors.linear({"per_layer_model_proj", "per_layer_model_projection"}, width, spec.width),
            tensors.norm({"per_layer_proj_norm", "per_layer_projection_norm"}, spec.layerEmbeddingWidth)};
}

void readPredictionLayer(TensorReader& tensors, Model& head) {
    const ModelSpec& spec = head.spec;
    head.joint = {tensors.norm({"nextn.enorm", "enorm", "pre_fc_norm_embedding"}, spec.width),
                  tensors.norm({"nextn.hnorm", "hnorm", "pre_fc_norm_hidden"}, spec.width),
                  tensors.linear({"nextn.eh_proj", "eh_proj", "fc"}, spec.width, 2 * spec.width), std::nullopt};
    head.layers.push_back(readLayer(tensors, spec, spec.layers.front()));
    head.finalNorm = tensors.norm({"nextn.shared_head_norm", "shared_head.norm", "norm"}, spec.width);
}

/// Its centroids, which pick a part of the vocabulary, are left unread: the shortlist does that.
void readAssistant(TensorReader& tensors, Model& head) {
    const ModelSpec& spec = head.spec;
    head.joint = {std::nullopt, std::nullopt,
                  tensors.linear({"nextn.pre_projection", "pre_projection"}, spec.width, 2 * spec.finalWidth()),
                  tensors.linear({"nextn.post_projection", "post_projection"}, spec.finalWidth(), spec.width)};
    for (const LayerSpec& layer : spec.layers) {
        tensors.enterLayer(head.layers.size());
        head.layers.push_back(readLayer(tensors, spec, layer));
    }
    tensors.enterLayer(std::nullopt);
    head.finalNorm = tensors.norm({"output_norm", "norm"}, spec.width);
    head.output = tensors.linear({"output", "lm_head", "token_embd", "embed_tokens"}, spec.vocabulary, spec.width);
}

} // namespace

Model buildModel(const Checkpoint& checkpoint, const ModelSpec& spec, WeightStore& weights) {
    return buildPart(checkpoint, spec, weights, {0, spec.layers.size()}, true);
}

Model buildPart(const Checkpoint& checkpoint, const ModelSpec& spec, WeightStore& weights, Interval layers,
                bool withOutput, ExpertHome experts) {
    TensorReader tensors(checkpoint, spec, weights, experts);
    Model model;
    model.spec = spec;
    model.held = layers;
    model.layers.resize(spec.layers.size());
    for (std::size_t index = 0; index < spec.layers.size() + spec.predictionLayers; ++index) {
        tensors.enterLayer(index);
        if (layers.begin <= index && index < layers.end)
            model.layers[index] = readLayer(tensors, spec, spec.layers[index]);
        else
            tensors.ignoreLayer(index);
    }

    tensors.enterLayer(std::nullopt);
    if (spec.layerEmbeddingWidth > 0)
        model.layerEmbeddings = readLayerEmbeddings(tensors, spec);
    if (spec.normsEmbedding)
        model.embeddingNorm = tensors.normWithoutWeights(spec.width);
    const TensorReader::Names finalNorm{"output_norm", "norm", "embedding_norm", "token_embd_norm", "norm_f"};
    model.finalNorm = spec.offsetsFinalNorm ? tensors.norm(finalNorm, spec.width)
                                            : Norm{tensors.vector(finalNorm, spec.width), spec.normEpsilon};
    const auto embedding = tensors.stored({"token_embd", "embed_tokens", "embeddings"}, spec.vocabulary, spec.width);
    const TensorReader::Names output{"output", "lm_head"};
    if (!withOutput) {
        model.embedding = embedding.matrix;
    } else if (spec.tiedOutput) {
        tensors.ignore(output);
        model.output = tensors.linear({embedding});
        model.embedding = model.output.parts.front();
    } else {
        model.output = tensors.linear(output, spec.vocabulary, spec.width);
        model.embedding = embedding.matrix; // Stays in its file: a chat needs few of its rows.
    }
    if (withOutput)
        tensors.refuseUnused();
    model.foreignMatrices = tensors.takeForeignMatrices();
    return model;
}

Model buildHead(const Checkpoint& checkpoint, const ModelSpec& spec, WeightStore& weights) {
    TensorReader tensors(checkpoint, spec, weights);
    Model head;
    head.spec = spec;
    head.held = {0, spec.layers.size()};
    if (spec.readsMainCaches()) {
        readAssistant(tensors, head);
    } else {
        tensors.enterPrefixes(prefixesOfHead(checkpoint, spec.follows.value_or(FollowedModel()).layers));
        readPredictionLayer(tensors, head);
    }
    head.foreignMatrices = tensors.takeForeignMatrices();
    return head;
}

void lendToHead(const Model& main, Model& head) {
    head.embedding = main.embedding;
    if (head.output.parts.empty())
        head.output = main.output;
}

std::vector<std::uint64_t> bytesOfLayers(const Checkpoint& checkpoint, const ModelSpec& spec) {
    std::vector<std::uint64_t> bytes;
    bytes.reserve(spec.layers.size());
    for (const LayerBytes layer :
         measureLayers(checkpoint, spec, [](const Matrix& matrix) { return storedBytes(matrix); }))
        bytes.push_back(layer.own + layer.experts);
    return bytes;
}

std::vector<LayerBytes> measureLayers(const Checkpoint& checkpoint, const ModelSpec& spec, const MatrixSize& sizeOf) {
    std::vector<LayerBytes> bytes;
    WeightCensus own([&](const Matrix& matrix) { bytes.back().own += sizeOf(matrix); });
    WeightCensus experts([&](const Matrix& matrix) { bytes.back().experts += sizeOf(matrix); });
    TensorReader tensors(checkpoint, spec, own, {&experts});
    for (const LayerSpec& layer : spec.layers) {
        tensors.enterLayer(bytes.size());
        bytes.emplace_back();
        readLayer(tensors, spec, layer);
    }
    return bytes;
}

} // namespace parlor
