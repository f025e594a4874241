#include "engine/model/loading/tensor_reader.h"

#include "engine/base/fail.h"
#include "engine/formats/limits.h"
#include "engine/model/loading/foreign_formats.h"
#include "engine/model/loading/vision.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace parlor {
namespace {

/// Parts of the names of tensors that play no part in text, that RoPE's settings have already read, or that only
/// serve engines with 8-bit float activations.
constexpr std::string_view knownExtras[] = {"inv_freq",     "rope_freqs.",     "rope_factors_", "mtp.",
                                            ".input_scale", ".k_scale",        ".v_scale",      ".q_scale",
                                            ".kv_scale",    "activation_scale"};

/// These take memory while a model is only being checked. Each expert, and each latent head, has matrices of its own.
constexpr std::size_t maxMatrices = 300'000;
constexpr std::size_t maxDecodedNumbers = 100'000'000;
constexpr std::size_t maxDecodedAtOnce = 16'000'000;

bool hasTensorsUnder(const Checkpoint& checkpoint, const std::string& prefix) {
    const auto next = checkpoint.tensors.lower_bound(prefix);
    return next != checkpoint.tensors.end() && next->first.starts_with(prefix);
}

std::string rootOf(const Checkpoint& checkpoint) {
    for (const char* root :
         {"model.language_model.", "language_model.model.", "model.text_model.", "model.", "backbone."})
        if (hasTensorsUnder(checkpoint, std::string(root) + "layers."))
            return root;
    return {};
}

std::size_t elementsOf(const TensorReader::Shape& shape) {
    return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

/// Formats disagree on dimensions of one.
TensorReader::Shape squeezed(TensorReader::Shape shape) {
    std::erase(shape, 1);
    return shape;
}

} // namespace

bool hasTextLayers(const Checkpoint& checkpoint) {
    return hasTensorsUnder(checkpoint, "blk.") || hasTensorsUnder(checkpoint, rootOf(checkpoint) + "layers.");
}

TensorReader::Stored TensorReader::Stored::rows(std::size_t first, std::size_t count) const {
    Stored part{sliceRows(matrix, first, count), file, {}};
    if (!bias.empty())
        part.bias.assign(bias.data() + first, bias.data() + first + count);
    return part;
}

TensorReader::TensorReader(const Checkpoint& checkpoint, const ModelSpec& spec, WeightStore& weights,
                           ExpertHome experts)
    : checkpoint_(checkpoint), spec_(spec), weights_(weights), experts_(experts),
      quantization_(readQuantization(checkpoint)), root_(rootOf(checkpoint)) {
    enterLayer(std::nullopt);
}

void TensorReader::enterLayer(std::optional<std::size_t> layer) {
    if (layer)
        prefixes_ = {fmt::format("{}{}.{}.", root_, isGguf() ? "blk" : "layers", *layer)};
    else
        prefixes_ = {root_, "", "language_model."};
}

std::optional<std::string> TensorReader::find(Names names) const {
    for (const std::string_view name : names)
        for (const std::string& prefix : prefixes_)
            for (const char* suffix : {".weight", ""})
                if (std::string whole = prefix + std::string(name) + suffix; checkpoint_.tensors.contains(whole))
                    return whole;
    return std::nullopt;
}

std::string TensorReader::require(Names names) const {
    if (auto name = find(names))
        return *name;
    refuseIfVisionWrapper(checkpoint_);
    fail("{} has no tensor {}{}, which the model needs.", checkpoint_.path, prefixes_.front(),
         isGguf() || names.size() == 1 ? names.begin()[0] : names.begin()[1]);
}

const StoredTensor& TensorReader::take(const std::string& name, const Shape& shape) {
    const StoredTensor& tensor = checkpoint_.tensors.at(name);
    if (!tensor.type)
        fail("{} stores {} as {}, which Parlor cannot run. Download the model as {} instead.", checkpoint_.path, name,
             tensor.typeName, isGguf() ? "Q4_K_M or Q8_0" : "BF16 safetensors or as GGUF");
    checkShape(name, shape);
    used_.insert(name);
    return tensor;
}

void TensorReader::checkShape(const std::string& name, const Shape& shape) const {
    const StoredTensor& tensor = checkpoint_.tensors.at(name);
    if (squeezed(tensor.shape) != squeezed(shape) ||
        (tensor.type && shape.back() % traits(*tensor.type).blockSize != 0))
        fail("In {}, the tensor {} has the shape {}, but the model's settings call for {}.", checkpoint_.path, name,
             squeezed(tensor.shape), squeezed(shape));
}

const StoredTensor& TensorReader::raw(Names names, std::string_view typeName, std::size_t elementBytes,
                                      const Shape& shape) {
    const StoredTensor& tensor = raw(names, shape);
    if (tensor.typeName != typeName || tensor.bytes.size() != elementsOf(shape) * elementBytes)
        fail("In {}, the tensor {} is {} bytes of {}, where {} numbers of {} belong.", checkpoint_.path, require(names),
             tensor.bytes.size(), tensor.typeName, elementsOf(shape), typeName);
    return tensor;
}

const StoredTensor& TensorReader::raw(Names names, const Shape& shape) {
    const std::string name = require(names);
    checkShape(name, shape);
    used_.insert(name);
    return checkpoint_.tensors.at(name);
}

const StoredTensor& TensorReader::numbers(Names names, const Shape& shape) {
    const StoredTensor& tensor = weights(names, shape);
    if (isQuantized(tensor.type.value_or(WeightType::F32)))
        fail("In {}, the tensor {} is {}, where floats belong.", checkpoint_.path, require(names), tensor.typeName);
    return tensor;
}

std::vector<float> TensorReader::decode(const std::string& name, const Shape& shape) {
    const StoredTensor& tensor = take(name, shape);
    const std::string path = toUtf8(checkpoint_.path);
    limits::check(path, elementsOf(shape), maxDecodedAtOnce, "numbers in one norm or bias");
    limits::check(path, decodedNumbers_ += elementsOf(shape), maxDecodedNumbers, "numbers in its norms and biases");
    std::vector<float> values(elementsOf(shape));
    traits(tensor.type.value_or(WeightType::F32)).decode(tensor.bytes.data(), values.size(), values.data());
    return values;
}

bool TensorReader::hasMatrix(Names names) const {
    return std::ranges::any_of(names,
                               [&](std::string_view name) { return has({name, std::string(name) + ".qweight"}); });
}

TensorReader::Stored TensorReader::stored(Names names, std::size_t rows, std::size_t columns, std::size_t stack) {
    const auto* found = std::ranges::find_if(names, [&](std::string_view name) { return hasMatrix({name}); });
    const std::string name(found != names.end() ? *found : require(names));
    std::optional<Stored> result = readSpreadMatrix(*this, name, {stack, rows, columns});
    if (!result) {
        const StoredTensor& tensor = weights({name}, {stack, rows, columns});
        result = {{tensor.type.value_or(WeightType::F32), stack * rows, columns, tensor.bytes.data()}, tensor.file, {}};
    }
    if (const auto bias = find({name + ".bias"}))
        result->bias = decode(*bias, {stack, rows});
    return *result;
}

TensorReader::Stored TensorReader::adopt(ForeignMatrix foreign, const Matrix& shape, const MappedFile* file) {
    Matrix view{shape.type, shape.rows, shape.columns};
    view.foreign = foreignMatrices_.emplace_back(std::make_unique<ForeignMatrix>(std::move(foreign))).get();
    return {view, file, {}};
}

Linear TensorReader::linearIn(WeightStore& weights, const std::vector<Stored>& parts) {
    if (++matrices_ > maxMatrices)
        limits::refuse(toUtf8(checkpoint_.path), maxMatrices, "matrices");
    Linear linear;
    std::vector<float> bias;
    for (const Stored& part : parts) {
        if (!part.bias.empty()) {
            bias.resize(linear.rows());
            bias.insert(bias.end(), part.bias.begin(), part.bias.end());
        }
        linear.parts.emplace_back(weights.place(part.matrix, *part.file)).mayBeRounded = allowsRounding_;
    }
    if (!bias.empty()) {
        bias.resize(linear.rows());
        linear.bias = weights.place(std::move(bias));
    }
    return linear;
}

std::vector<float> TensorReader::floats(Names names, const Shape& shape) {
    return decode(require(names), shape);
}

Norm TensorReader::norm(Names names, std::size_t width, float divisor) {
    std::vector<float> weights = floats(names, {width});
    for (float& weight : weights)
        weight = (weight + spec_.normOffset) / divisor;
    return {place(std::move(weights)), spec_.normEpsilon};
}

Norm TensorReader::layerNorm(Names names, std::size_t width, float epsilon) {
    const auto* found = std::ranges::find_if(names, [&](std::string_view name) { return has({name}); });
    if (found != names.end())
        return {vector({*found}, width), epsilon, vector({std::string(*found) + ".bias"}, width)};
    // The first BERTs have TensorFlow's names.
    for (const std::string_view name : names)
        if (const std::string gamma = std::string(name) + ".gamma"; has({gamma}))
            return {vector({gamma}, width), epsilon, vector({std::string(name) + ".beta"}, width)};
    return {vector(names, width), epsilon};
}

void TensorReader::ignore(Names names) {
    for (const std::string_view name : names)
        for (const char* part : {"", ".scale", ".scales", ".biases", ".weight_scale", ".weight_scale_inv"})
            if (auto whole = find({std::string(name) + part}))
                used_.insert(*whole);
}

void TensorReader::ignoreLayer(std::size_t layer) {
    enterLayer(layer);
    ignoreAllUnder(prefixes_.front());
}

void TensorReader::ignoreAllUnder(const std::string& prefix) {
    for (auto next = checkpoint_.tensors.lower_bound(prefix);
         next != checkpoint_.tensors.end() && next->first.starts_with(prefix); ++next)
        used_.insert(next->first);
}

void TensorReader::refuseUnused() const {
    for (const auto& [name, tensor] : checkpoint_.tensors) {
        const std::string_view whole = name;
        const auto isPart = [whole](std::string_view extra) { return whole.find(extra) != std::string_view::npos; };
        if (used_.contains(name) || isTowerTensor(name) || std::ranges::any_of(knownExtras, isPart))
            continue;
        refuseIfVisionWrapper(checkpoint_);
        fail("{} has the tensor {}, which is no part of the {} architecture that Parlor knows. Without it the model "
             "would give wrong answers.",
             checkpoint_.path, name, spec_.architecture);
    }
}

} // namespace parlor
