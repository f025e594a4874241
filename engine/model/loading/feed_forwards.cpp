#include "engine/model/loading/feed_forwards.h"

#include "engine/base/fail.h"
#include "engine/model/loading/foreign_formats.h"

#include <cmath>

namespace parlor {
namespace {

using Names = TensorReader::Names;
using Stored = TensorReader::Stored;

struct StoredExpert {
    Stored gate;
    Stored up;
    Stored down;
};

/// Finds one expert's matrices, in each of the ways that files store them.
class ExpertFinder {
public:
    ExpertFinder(TensorReader& tensors, std::size_t width, const ExpertsSpec& spec)
        : tensors_(tensors), width_(width), units_(spec.units), count_(spec.router.experts),
          interleaved_(spec.interleavesGateAndUp) {}

    StoredExpert read(std::size_t expert) {
        const Names gates{"ffn_gate_exps",
                          "mlp.switch_mlp.gate_proj",
                          "block_sparse_moe.switch_mlp.gate_proj",
                          "experts.switch_glu.gate_proj",
                          "mlp.experts.gate_proj",
                          "feed_forward.switch_mlp.gate_proj"};
        const Names ups{"ffn_up_exps",
                        "mlp.switch_mlp.up_proj",
                        "block_sparse_moe.switch_mlp.up_proj",
                        "experts.switch_glu.up_proj",
                        "mlp.experts.up_proj",
                        "feed_forward.switch_mlp.up_proj"};
        const Names fused{"ffn_gate_up_exps",
                          "mlp.experts.gate_up_proj",
                          "experts.gate_up_proj",
                          "feed_forward.experts.gate_up_proj",
                          "block_sparse_moe.input_linear",
                          "block_sparse_moe.experts.gate_up_proj"};
        const Names downs{"ffn_down_exps",
                          "mlp.experts.down_proj",
                          "experts.down_proj",
                          "feed_forward.experts.down_proj",
                          "mlp.switch_mlp.down_proj",
                          "block_sparse_moe.switch_mlp.down_proj",
                          "experts.switch_glu.down_proj",
                          "feed_forward.switch_mlp.down_proj",
                          "block_sparse_moe.output_linear",
                          "block_sparse_moe.experts.down_proj"};
        if (interleaved_ && !tensors_.hasMatrix(gates) && !tensors_.isGguf()) // Converters take them apart.
            return readInterleaved(expert);
        if (!tensors_.hasMatrix(downs))
            return {alone(expert, "gate", "w1", units_, width_), alone(expert, "up", "w3", units_, width_),
                    alone(expert, "down", "w2", width_, units_)};

        if (hasShape(fused, {count_, width_, 2 * units_}) && hasShape(downs, {count_, units_, width_}))
            return {turned(fused, expert, 2 * units_, width_, {0, 1, units_}),
                    turned(fused, expert, 2 * units_, width_, {units_, 1, units_}),
                    turned(downs, expert, width_, units_, {0, 1, width_})};

        const bool isFused = tensors_.hasMatrix(fused);
        if (!stacks_) {
            const Stored first = isFused ? stack(fused, 2 * units_, width_) : stack(gates, units_, width_);
            stacks_ = {first, isFused ? first : stack(ups, units_, width_), stack(downs, width_, units_)};
        }
        const std::size_t start = expert * units_ * (isFused ? 2 : 1);
        const Stored down = stacks_->down.rows(expert * width_, width_);
        if (isFused && interleaved_)
            return {chooseRows(tensors_, stacks_->gate, {start, 2, units_}),
                    chooseRows(tensors_, stacks_->up, {start + 1, 2, units_}), down};
        return {stacks_->gate.rows(start, units_), stacks_->up.rows(start + (isFused ? units_ : 0), units_), down};
    }

    /// As FeedForward holds such an expert: with its first matrix as the gate, and no other.
    StoredExpert readUngated(std::size_t expert) {
        const Names ups{"ffn_up_exps", "mixer.experts.up_proj", "mixer.switch_mlp.fc1"};
        if (!tensors_.hasMatrix(ups))
            return {alone(expert, "up", "w3", units_, width_), {}, alone(expert, "down", "w2", width_, units_)};
        if (!stacks_)
            stacks_ = {stack(ups, units_, width_),
                       {},
                       stack({"ffn_down_exps", "mixer.experts.down_proj", "mixer.switch_mlp.fc2"}, width_, units_)};
        return {stacks_->gate.rows(expert * units_, units_), {}, stacks_->down.rows(expert * width_, width_)};
    }

private:
    Stored stack(Names names, std::size_t rows, std::size_t columns) {
        return tensors_.stored(names, rows, columns, count_);
    }

    bool hasShape(Names names, const TensorReader::Shape& shape) const {
        return tensors_.has(names) && tensors_.peek(names).shape == shape;
    }

    /// Some rows of an expert's matrix, from a stack that holds each one transposed.
    Stored turned(Names names, std::size_t expert, std::size_t rows, std::size_t columns, RowChoice chosen) {
        return transpose(tensors_, stack(names, columns, rows).rows(expert * columns, columns), chosen);
    }

    Stored alone(std::size_t expert, std::string_view role, std::string_view number, std::size_t rows,
                 std::size_t columns) {
        return tensors_.stored({fmt::format("ffn_{}.{}", role, expert),
                                fmt::format("mlp.experts.{}.{}_proj", expert, role),
                                fmt::format("block_sparse_moe.experts.{}.{}", expert, number),
                                fmt::format("feed_forward.experts.{}.{}", expert, number),
                                fmt::format("mixer.experts.{}.{}_proj", expert, role)},
                               rows, columns);
    }

    StoredExpert readInterleaved(std::size_t expert) {
        const auto part = [&](const std::string& name, std::size_t allRows, std::size_t columns, RowChoice rows) {
            const RowChoice inStack{expert * allRows + rows.first, rows.step, rows.count};
            Stored matrix = tensors_.has({name + "_blocks"})
                                ? readMxfp4Rows(tensors_, name, {count_, allRows, columns}, inStack)
                                : turned({name}, expert, allRows, columns, rows);
            auto& biases = biases_[name];
            if (biases.empty())
                biases = tensors_.floats({name + "_bias"}, {count_, allRows});
            for (std::size_t row = 0; row < rows.count; ++row)
                matrix.bias.push_back(biases[inStack.first + row * rows.step]);
            return matrix;
        };
        return {part("mlp.experts.gate_up_proj", 2 * units_, width_, {0, 2, units_}),
                part("mlp.experts.gate_up_proj", 2 * units_, width_, {1, 2, units_}),
                part("mlp.experts.down_proj", width_, units_, {0, 1, width_})};
    }

    TensorReader& tensors_;
    std::size_t width_;
    std::size_t units_;
    std::size_t count_;
    bool interleaved_;
    std::optional<StoredExpert> stacks_;
    std::map<std::string, std::vector<float>> biases_;
};

bool isStoredAlike(const Linear& a, const Linear& b) {
    if (a.parts.empty())
        return b.parts.empty();
    const Matrix& first = a.parts.front();
    const Matrix& second = b.parts.front();
    return first.type == second.type && (first.foreign == nullptr) == (second.foreign == nullptr) &&
           (first.columnOrder == nullptr) == (second.columnOrder == nullptr);
}

void readRouter(TensorReader& tensors, const ModelSpec& model, const ExpertsSpec& spec, Experts& layer) {
    const std::size_t count = spec.router.experts;
    layer.router.spec = spec.router;
    // First, since GGUF spells these two as it does the scale of a matrix.
    if (spec.routerHasOwnNorm) {
        layer.routerNorm = tensors.norm({"ffn_gate_inp.scale", "router.scale"}, model.width,
                                        std::sqrt(static_cast<float>(model.width)));
        layer.router.expertScales = tensors.vector({"ffn_down_exps.scale", "router.per_expert_scale"}, count);
    }
    layer.routerLogits =
        tensors.linear({"ffn_gate_inp", "mlp.gate", "mlp.router", "router.proj", "block_sparse_moe.gate",
                        "feed_forward.gate", "block_sparse_moe.router.layer", "block_sparse_moe.router", "mixer.gate"},
                       count, model.width);
    if (spec.router.hasChoiceBias)
        layer.router.choiceBias = tensors.vector({"exp_probs_b.bias", "mlp.gate.e_score_correction_bias",
                                                  "feed_forward.expert_bias", "mixer.gate.e_score_correction_bias"},
                                                 count);
    else
        tensors.ignore({"mlp.gate.expert_bias"}); // Flint's, which its settings turn off.
}

/// The gate's rows come before those of `up`.
FeedForward readFused(TensorReader& tensors, Names gateAndUp, Names down, std::size_t width, std::size_t units,
                      Activation activation) {
    const Stored fused = tensors.stored(gateAndUp, 2 * units, width);
    return {tensors.linear({fused.rows(0, units)}), tensors.linear({fused.rows(units, units)}),
            tensors.linear(down, width, units), activation};
}

FeedForward readShared(TensorReader& tensors, std::size_t width, std::size_t units, const LayerSpec& layer) {
    const Activation activation = layer.activation;
    if (const Names fused{"shared_mlp.input_linear"}; tensors.hasMatrix(fused))
        return readFused(tensors, fused, {"shared_mlp.output_linear"}, width, units, activation);
    const auto part = [&](std::string_view role, std::size_t rows, std::size_t columns) {
        return tensors.linear({fmt::format("ffn_{}_shexp", role), fmt::format("mlp.shared_experts.{}_proj", role),
                               fmt::format("mlp.shared_expert.{}_proj", role),
                               fmt::format("mixer.shared_experts.{}_proj", role)},
                              rows, columns);
    };
    if (!layer.isGated)
        return {part("up", units, width), {}, part("down", width, units), activation};
    return {part("gate", units, width), part("up", units, width), part("down", width, units), activation};
}

} // namespace

FeedForward readDense(TensorReader& tensors, const ModelSpec& model, const LayerSpec& layer) {
    const std::size_t units = layer.denseUnits;
    const Names gate{"ffn_gate", "mlp.gate_proj", "feed_forward.w1", "feed_forward.gate_proj"};
    const Names up{"ffn_up", "mlp.up_proj", "feed_forward.w3", "mixer.up_proj", "feed_forward.up_proj"};
    const Names down{"ffn_down",
                     "mlp.down_proj",
                     "feed_forward.w2",
                     "mixer.down_proj",
                     "shared_mlp.output_linear",
                     "feed_forward.down_proj"};
    if (!layer.isGated)
        return {tensors.linear(up, units, model.width), {}, tensors.linear(down, model.width, units), layer.activation};
    if (!tensors.hasMatrix(gate))
        return readFused(tensors, {"ffn_up", "mlp.gate_up_proj", "shared_mlp.input_linear"}, down, model.width, units,
                         layer.activation);
    return {tensors.linear(gate, units, model.width), tensors.linear(up, units, model.width),
            tensors.linear(down, model.width, units), layer.activation};
}

Experts readExperts(TensorReader& tensors, const ModelSpec& model, const ExpertsSpec& spec, const LayerSpec& owner) {
    Experts layer;
    layer.home = tensors.deviceOfExperts();
    if (spec.sharedUnits > 0)
        layer.shared = readShared(tensors, model.width, spec.sharedUnits, owner);
    if (spec.gatesShared)
        layer.sharedGate = tensors.linear({"ffn_gate_inp_shexp", "mlp.shared_expert_gate"}, 1, model.width);
    readRouter(tensors, model, spec, layer);

    if (spec.latentWidth > 0)
        layer.latent = {tensors.linear({"ffn_latent_down", "mixer.fc1_latent_proj"}, spec.latentWidth, model.width),
                        tensors.linear({"ffn_latent_up", "mixer.fc2_latent_proj"}, model.width, spec.latentWidth)};

    ExpertFinder finder(tensors, spec.latentWidth > 0 ? spec.latentWidth : model.width, spec);
    for (std::size_t index = 0; index < spec.router.experts; ++index) {
        const StoredExpert stored = owner.isGated ? finder.read(index) : finder.readUngated(index);
        layer.experts.push_back({tensors.expert(stored.gate), owner.isGated ? tensors.expert(stored.up) : Linear(),
                                 tensors.expert(stored.down), owner.activation});
        const FeedForward& first = layer.experts.front();
        const FeedForward& last = layer.experts.back();
        if (!isStoredAlike(first.gate, last.gate) || !isStoredAlike(first.up, last.up) ||
            !isStoredAlike(first.down, last.down))
            fail("{} stores the experts of one layer in different types, which Parlor cannot run.",
                 tensors.checkpoint().path);
    }
    return layer;
}

} // namespace parlor
