#include "engine/vision/tower.h"

#include "engine/base/fail.h"
#include "engine/model/loading/foreign_formats.h"
#include "engine/model/loading/tensor_reader.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace parlor {
namespace {

/// PyTorch's default, which the norms outside the layers keep.
constexpr float plainEpsilon = 1e-5F;

/// Names are those of llama.cpp's mmproj files, of transformers' folders and of Ollama's files.
class TowerReader {
public:
    TowerReader(const Checkpoint& checkpoint, const TowerSpec& spec, std::size_t textWidth, WeightStore& weights)
        : spec_(spec), width_(spec.encoder.width), textWidth_(textWidth), tensors_(checkpoint, noText_, weights) {
        tensors_.allowRounding();
    }

    Tower read() {
        Tower tower;
        enter({""});
        readPatches(tower);
        readPlaces(tower);
        for (std::size_t index = 0; index < spec_.layers; ++index) {
            enter({fmt::format("blk.{}.", index), fmt::format("encoder.layers.{}.", index),
                   fmt::format("blocks.{}.", index)});
            tower.layers.push_back(readLayer());
        }
        enter({""});
        tower.projector = readProjector();
        for (std::size_t tap = 0; tap < spec_.tappedLayers.size(); ++tap) {
            enter({fmt::format("deepstack.{}.", spec_.tappedLayers[tap]), fmt::format("deepstack_merger_list.{}.", tap),
                   fmt::format("deepstack_merger.{}.", tap)});
            tower.taps.push_back({.ofMerged = tensors_.layerNorm({"norm"}, mergedWidth(), spec_.normEpsilon),
                                  .layers = twoLayers({"fc1", "linear_fc1"}, {"fc2", "linear_fc2"})});
        }
        tower.foreignMatrices = tensors_.takeForeignMatrices();
        return tower;
    }

private:
    using Names = TensorReader::Names;

    void enter(const std::vector<std::string>& parts) {
        std::vector<std::string> prefixes;
        for (const std::string& part : parts)
            for (const std::string_view root : {"v.", "vision_model.", "vision_tower.vision_model.", "vision_tower.",
                                                "visual.", "vision_embedder.", "embed_vision.", ""})
                for (const std::string_view outer : {"", "model."})
                    if (!root.empty() || part.empty())
                        prefixes.push_back(fmt::format("{}{}{}", outer, root, part));
        tensors_.enterPrefixes(std::move(prefixes));
    }

    std::size_t mergedWidth() const { return spec_.pools ? width_ : width_ * spec_.mergedSide * spec_.mergedSide; }

    std::size_t numbersIn(Names names) const {
        const auto& shape = tensors_.peek(names).shape;
        return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
    }

    std::optional<Norm> layerNormIfAny(Names names, std::size_t width, float epsilon) {
        return tensors_.has(names) ? std::optional(tensors_.layerNorm(names, width, epsilon)) : std::nullopt;
    }
    Norm rmsNorm(Names names, std::size_t width) { return {tensors_.vector(names, width), spec_.normEpsilon}; }
    Norm bareNorm(std::size_t width) { return {tensors_.place(std::vector(width, 1.0F)), spec_.normEpsilon}; }

    /// A convolution's weights, whatever their shape.
    TensorReader::Stored flattened(Names names, std::size_t columns) {
        const StoredTensor& tensor = tensors_.weights(names, tensors_.peek(names).shape);
        const WeightType type = tensor.type.value_or(WeightType::F32);
        if (columns == 0 || numbersIn(names) % columns != 0 || columns % traits(type).blockSize != 0)
            fail("In {}, the tensor {} does not fit the tower's settings.", tensors_.checkpoint().path, *names.begin());
        return {{type, numbersIn(names) / columns, columns, tensor.bytes.data()}, tensor.file, {}};
    }

    void readPatches(Tower& tower) {
        const Names first{
            "patch_embd",  "embeddings.patch_embedding", "patch_embed.proj", "patch_embedding", "patch_embed",
            "patch_dense", "patch_embedder.input_proj"};
        const std::size_t numbers = 3 * spec_.patchSide * spec_.patchSide;
        tower.frames = numbersIn(first) == 2 * numbers * width_ ? 2 : 1;
        const auto add = [&](Names names) {
            TensorReader::Stored stored = flattened(names, numbers * tower.frames);
            if (stored.matrix.rows != width_)
                fail("In {}, the tower's first matrix does not fit its patches.", tensors_.checkpoint().path);
            for (const std::string_view name : names)
                if (const std::string bias = fmt::format("{}.bias", name); tensors_.has({bias}))
                    stored.bias = tensors_.floats({bias}, {width_});
            tower.patchMatrices.push_back(tensors_.linear({stored}));
        };
        add(first);
        if (tensors_.has({"patch_embd.weight.1"}))
            add({"patch_embd.weight.1"});
        tower.beforePatches = layerNormIfAny({"patch_norm.1", "patch_ln1"}, numbers, plainEpsilon);
        tower.afterPatches = layerNormIfAny({"patch_norm.2", "patch_ln2"}, width_, plainEpsilon);
    }

    void readPlaces(Tower& tower) {
        const Names names{"position_embd",      "embeddings.position_embedding",           "pos_embed",
                          "position_embedding", "patch_embedder.position_embedding_table", "pos_embedding"};
        tower.places = flattened(names, width_).matrix;
        tower.axesAlternate = tensors_.has({"pos_embedding"});
        const auto side = static_cast<std::size_t>(std::sqrt(tower.places.rows));
        if (side == 0 || (spec_.places == TowerSpec::Places::EachAxis ? tower.places.rows % 2 != 0
                                                                      : side * side != tower.places.rows))
            fail("In {}, the tower's table of places has {} rows, which make no grid.", tensors_.checkpoint().path,
                 tower.places.rows);
    }

    EncoderLayer readLayer() {
        const std::size_t inner = spec_.encoder.heads * spec_.encoder.headWidth;
        EncoderLayer layer;
        if (const Names fused{"attn_qkv", "attn.qkv"}; tensors_.hasMatrix(fused))
            layer.queryKeyValue = tensors_.linear(fused, 3 * inner, width_);
        else
            layer.queryKeyValue = tensors_.linear(
                {tensors_.stored({"attn_q", "self_attn.q_proj", "self_attn.q_proj.linear"}, inner, width_),
                 tensors_.stored({"attn_k", "self_attn.k_proj", "self_attn.k_proj.linear"}, inner, width_),
                 tensors_.stored({"attn_v", "self_attn.v_proj", "self_attn.v_proj.linear"}, inner, width_)});
        layer.output = tensors_.linear(
            {"attn_out", "self_attn.out_proj", "attn.proj", "attn_output", "self_attn.o_proj.linear"}, width_, inner);
        layer.feedForward = readFeedForward();
        if (!spec_.hasRmsNorms) {
            layer.attentionNorms.before =
                tensors_.layerNorm({"ln1", "layer_norm1", "norm1"}, width_, spec_.normEpsilon);
            layer.feedForwardNorms.before =
                tensors_.layerNorm({"ln2", "layer_norm2", "norm2"}, width_, spec_.normEpsilon);
            return layer;
        }
        layer.attentionNorms.before = rmsNorm({"ln1", "input_layernorm"}, width_);
        layer.attentionNorms.after = rmsNorm({"attn_post_norm", "post_attention_layernorm"}, width_);
        layer.feedForwardNorms.before = rmsNorm({"ln2", "pre_feedforward_layernorm"}, width_);
        layer.feedForwardNorms.after = rmsNorm({"ffn_post_norm", "post_feedforward_layernorm"}, width_);
        layer.queryNorm = rmsNorm({"attn_q_norm", "self_attn.q_norm"}, spec_.encoder.headWidth);
        layer.keyNorm = rmsNorm({"attn_k_norm", "self_attn.k_norm"}, spec_.encoder.headWidth);
        layer.valueNorm = bareNorm(spec_.encoder.headWidth);
        if (tensors_.has({"attn_q.input_min", "self_attn.q_proj.input_min"}) && !layer.feedForward.up.parts.empty() &&
            layer.queryKeyValue.parts.size() == 3)
            layer.clamps = readClamps();
        return layer;
    }

    FeedForward readFeedForward() {
        const Names gate{"ffn_gate", "mlp.gate_proj.linear"};
        const Names up{"ffn_up", "mlp.fc1", "mlp.linear_fc1", "mlp.up_proj.linear"};
        const Names down{"ffn_down", "mlp.fc2", "mlp.linear_fc2", "mlp.down_proj.linear"};
        // llama.cpp's first mmproj files have the two names swapped.
        const bool isSwapped = tensors_.isGguf() && tensors_.peek(up).shape.back() != width_;
        const std::size_t units = tensors_.peek(isSwapped ? down : up).shape.front();
        const bool isGated = tensors_.has(gate);
        FeedForward weights{.gate = tensors_.linear(isGated     ? gate
                                                    : isSwapped ? down
                                                                : up,
                                                    units, width_),
                            .up = {},
                            .down = {},
                            .activation = Activation::Gelu};
        if (isGated)
            weights.up = tensors_.linear(up, units, width_);
        weights.down = tensors_.linear(isSwapped ? up : down, width_, units);
        return weights;
    }

    std::vector<Clamps> readClamps() {
        std::vector<Clamps> clamps;
        for (const auto& [gguf, folder] : {std::pair{"attn_q", "self_attn.q_proj"},
                                           {"attn_k", "self_attn.k_proj"},
                                           {"attn_v", "self_attn.v_proj"},
                                           {"attn_out", "self_attn.o_proj"},
                                           {"ffn_gate", "mlp.gate_proj"},
                                           {"ffn_up", "mlp.up_proj"},
                                           {"ffn_down", "mlp.down_proj"}}) {
            const std::string name = tensors_.isGguf() ? gguf : folder;
            const auto bound = [&](const char* which) { return tensors_.floats({name + which}, {1}).front(); };
            clamps.push_back(
                {{bound(".input_min"), bound(".input_max")}, {bound(".output_min"), bound(".output_max")}});
        }
        return clamps;
    }

    FeedForward twoLayers(Names first, Names second) {
        const std::size_t units = numbersIn(first) / mergedWidth();
        return {tensors_.linear(first, units, mergedWidth()),
                {},
                tensors_.linear(second, textWidth_, units),
                Activation::ExactGelu};
    }

    Projector readProjector() {
        Projector projector;
        projector.ofEachPatch = layerNormIfAny({"post_ln", "post_layernorm", "merger.norm"}, width_, spec_.normEpsilon);
        const Names gemma3Norm{"mm.soft_emb_norm", "multi_modal_projector.mm_soft_emb_norm", "mm.mm_soft_emb_norm"};
        const Names gemma{"mm.input_projection", "multi_modal_projector.mm_input_projection_weight",
                          "mm.mm_input_projection", "embedding_projection", "multimodal_embedder.embedding_projection"};
        if (const Names only{"mm.model.fc", "connector.modality_projection.proj"}; tensors_.hasMatrix(only)) {
            projector.layers.down = tensors_.linear(only, textWidth_, mergedWidth());
        } else if (tensors_.has(gemma3Norm)) {
            std::vector<float> weights = tensors_.floats(gemma3Norm, {width_});
            for (float& weight : weights)
                weight += tensors_.isGguf() ? 0 : 1;
            projector.ofMerged = {tensors_.place(std::move(weights)), spec_.normEpsilon};
            projector.layers.down =
                tensors_.linear({transpose(tensors_, tensors_.stored(gemma, width_, textWidth_), {0, 1, textWidth_})});
        } else if (tensors_.hasMatrix(gemma)) {
            readGemma4Scales(projector);
            projector.ofMerged = bareNorm(width_);
            projector.layers.down = tensors_.linear(gemma, textWidth_, width_);
        } else {
            projector.ofMerged = layerNormIfAny({"mm.input_norm", "multi_modal_projector.layer_norm", "mm.layer_norm"},
                                                mergedWidth(), plainEpsilon);
            const Names qwenFirst{"mm.0", "merger.linear_fc1"};
            projector.layers = tensors_.has(qwenFirst) ? twoLayers(qwenFirst, {"mm.2", "merger.linear_fc2"})
                                                       : twoLayers({"mm.1", "multi_modal_projector.linear_1"},
                                                                   {"mm.2", "multi_modal_projector.linear_2"});
        }
        return projector;
    }

    void readGemma4Scales(Projector& projector) {
        projector.ofEachPatch = layerNormIfAny({"patch_norm.3", "pos_norm"}, width_, plainEpsilon);
        if (!spec_.pools)
            return;
        const bool standardizes = tensors_.has({"std_scale"});
        projector.scales = standardizes ? tensors_.floats({"std_scale"}, {width_}) : std::vector(width_, 1.0F);
        projector.shifts = standardizes ? tensors_.floats({"std_bias"}, {width_}) : std::vector(width_, 0.0F);
        for (std::size_t i = 0; i < width_; ++i) {
            projector.shifts[i] *= -projector.scales[i];
            projector.scales[i] *= std::sqrt(static_cast<float>(width_));
        }
    }

    const TowerSpec& spec_;
    std::size_t width_;
    std::size_t textWidth_;
    ModelSpec noText_;
    TensorReader tensors_;
};

} // namespace

Tower buildTower(const Checkpoint& checkpoint, const TowerSpec& spec, std::size_t textWidth, WeightStore& weights) {
    return TowerReader(checkpoint, spec, textWidth, weights).read();
}

} // namespace parlor
