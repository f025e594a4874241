#include "engine/model/loading/foreign/parts.h"

#include "engine/base/fail.h"

namespace parlor::foreign {

Stored adopt(TensorReader& tensors, std::string typeName, const std::vector<const StoredTensor*>& parts,
             StackShape shape, ForeignMatrix::Decode decode) {
    double bytes = 0;
    for (const StoredTensor* part : parts)
        bytes += static_cast<double>(part->bytes.size());
    const auto release = [parts] {
        for (const StoredTensor* part : parts)
            part->file->release(part->bytes);
    };
    const Matrix matrix{WeightType::F32, shape.stack * shape.rows, shape.columns};
    return tensors.adopt({std::move(decode), nullptr, release, std::move(typeName),
                          bytes / static_cast<double>(matrix.rows * matrix.columns)},
                         matrix, parts.front()->file);
}

void refuseLayout(const TensorReader& tensors, const std::string& name, std::string_view what) {
    fail("{} stores {} {}, which Parlor cannot run. Download the model as GGUF (Q4_K_M or Q8_0), as 4-bit GPTQ or MLX, "
         "or as BF16 safetensors instead.",
         tensors.checkpoint().path, name, what);
}

} // namespace parlor::foreign
