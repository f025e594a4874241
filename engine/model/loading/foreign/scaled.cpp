#include "engine/model/loading/foreign/parts.h"

namespace parlor::foreign {

/// weight = what its block says × its matrix's scale. NVFP4 needs that, and quantising it again keeps it.
Stored readScaled(TensorReader& tensors, const std::string& name, StackShape shape) {
    const StoredTensor& blocks = tensors.weights({name}, {shape.stack, shape.rows, shape.columns});
    const StoredTensor& scales = tensors.numbers({name + ".scale"}, {shape.stack});
    const Matrix unscaled{blocks.type.value_or(WeightType::F32), shape.stack * shape.rows, shape.columns,
                          blocks.bytes.data()};
    ForeignMatrix foreign{.decode = nullptr, .typeName = blocks.typeName};
    foreign.factorOf = [=, &scales](std::size_t row) { return numberAt(scales, row / shape.rows); };
    foreign.decode = [=, factorOf = foreign.factorOf](Interval rows, Interval columns, float* values) {
        for (std::size_t row = rows.begin; row < rows.end; ++row, values += columns.size()) {
            decodeRow(unscaled, row, columns.begin, columns.size(), values);
            std::transform(values, values + columns.size(), values,
                           [factor = factorOf(row)](float value) { return value * factor; });
        }
    };
    foreign.gather = [=](std::size_t firstRow, std::size_t count, std::byte* to) {
        const Matrix rows = sliceRows(unscaled, firstRow, count);
        std::copy_n(rows.data, storedBytes(rows), to);
    };
    return adopt(tensors, {&blocks, &scales}, shape, std::move(foreign), unscaled.type);
}

} // namespace parlor::foreign
