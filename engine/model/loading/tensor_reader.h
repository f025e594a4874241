#pragma once

#include "engine/formats/checkpoint.h"
#include "engine/model/spec.h"
#include "engine/quant/foreign_matrix.h"

#include <set>

namespace parlor {

/// Whether a checkpoint has a text model's layers, under any of the names that a TensorReader looks for.
bool hasTextLayers(const Checkpoint& checkpoint);

/// Where routed experts go, apart from their layers. Without a store they stay with those.
struct ExpertHome {
    WeightStore* weights = nullptr;
    Device* device = nullptr;
};

/// Hands out a checkpoint's tensors by their role, checks their shapes, and notices the ones that nobody asked for.
class TensorReader {
public:
    /// The spellings of a role, without ".weight": GGUF's first, then transformers'. The first that exists is used.
    using Names = std::initializer_list<std::string_view>;
    using Shape = std::vector<std::size_t>;

    /// A projection that is still in its file.
    struct Stored {
        Matrix matrix;
        const MappedFile* file;
        std::vector<float> bias; ///< Empty for none.

        Stored rows(std::size_t first, std::size_t count) const;
    };

    TensorReader(const Checkpoint& checkpoint, const ModelSpec& spec, WeightStore& weights, ExpertHome experts = {});

    bool isGguf() const { return checkpoint_.format == Checkpoint::Format::Gguf; }

    /// From here on, names are those of a layer; without one, those of the whole model.
    void enterLayer(std::optional<std::size_t> layer);
    void enterPrefixes(std::vector<std::string> prefixes) { prefixes_ = std::move(prefixes); }

    /// Encoders are published in F16 or F32, which would otherwise run at half the speed.
    void allowRounding() { allowsRounding_ = true; }

    bool has(Names names) const { return find(names).has_value(); }
    /// Whether it has such a tensor, which nothing has read yet in another role.
    bool hasUnread(Names names) const { return has(names) && !used_.contains(require(names)); }
    /// Also in the formats that spread a matrix over several tensors.
    bool hasMatrix(Names names) const;

    /// With its bias, if the file has one. A stack of matrices comes as one, with `stack` × `rows` rows.
    Stored stored(Names names, std::size_t rows, std::size_t columns, std::size_t stack = 1);

    /// Keeps a foreign matrix for as long as the model lives, and returns a view of it.
    Stored adopt(ForeignMatrix foreign, const Matrix& shape, const MappedFile* file);
    std::vector<std::unique_ptr<ForeignMatrix>> takeForeignMatrices() { return std::move(foreignMatrices_); }

    /// A tensor of a type that Parlor has no traits for.
    const StoredTensor& raw(Names names, std::string_view typeName, std::size_t elementBytes, const Shape& shape);
    /// Likewise, for a type in blocks. Its size is not checked.
    const StoredTensor& raw(Names names, const Shape& shape);
    /// Unchecked, and not counted as read.
    const StoredTensor& peek(Names names) const { return checkpoint_.tensors.at(require(names)); }
    /// A tensor of any weight type.
    const StoredTensor& weights(Names names, const Shape& shape) { return take(require(names), shape); }
    /// A tensor of float numbers.
    const StoredTensor& numbers(Names names, const Shape& shape);
    const Checkpoint& checkpoint() const { return checkpoint_; }
    /// How the checkpoint says that it is quantised.
    const Metadata& quantization() const { return quantization_; }

    Linear linear(const std::vector<Stored>& parts) { return linearIn(weights_, parts); }
    Linear linear(Names names, std::size_t rows, std::size_t columns) { return linear({stored(names, rows, columns)}); }

    Linear expert(const Stored& matrix) {
        return linearIn(experts_.weights != nullptr ? *experts_.weights : weights_, {matrix});
    }
    Device* deviceOfExperts() const { return experts_.device; }

    std::vector<float> floats(Names names, const Shape& shape);
    WeightVector place(std::vector<float> values) { return weights_.place(std::move(values)); }
    WeightVector vector(Names names, std::size_t size) { return place(floats(names, {size})); }
    /// With the model's offset and epsilon. The weights are divided by `divisor`.
    Norm norm(Names names, std::size_t width, float divisor = 1);
    Norm layerNorm(Names names, std::size_t width, float epsilon);
    Norm normWithoutWeights(std::size_t width) { return {place(std::vector(width, 1.0F)), spec_.normEpsilon}; }

    /// For a tensor that is known to play no part.
    void ignore(Names names);
    void ignoreAllUnder(const std::string& prefix);
    void ignoreLayer(std::size_t layer);
    /// Throws an Error that names a tensor which was neither read nor ignored.
    void refuseUnused() const;

private:
    Linear linearIn(WeightStore& weights, const std::vector<Stored>& parts);
    std::optional<std::string> find(Names names) const;
    std::string require(Names names) const;
    void checkShape(const std::string& name, const Shape& shape) const;
    const StoredTensor& take(const std::string& name, const Shape& shape);
    std::vector<float> decode(const std::string& name, const Shape& shape);

    const Checkpoint& checkpoint_;
    const ModelSpec& spec_;
    WeightStore& weights_;
    ExpertHome experts_;
    Metadata quantization_;
    std::string root_; ///< Before the text model's names, such as "model." or "model.language_model.".
    std::vector<std::string> prefixes_;
    std::set<std::string, std::less<>> used_;
    std::vector<std::unique_ptr<ForeignMatrix>> foreignMatrices_;
    bool allowsRounding_ = false;
    std::size_t matrices_ = 0;
    std::size_t decodedNumbers_ = 0;
};

} // namespace parlor
