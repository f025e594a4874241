#include "engine/model/loading/foreign/parts.h"

#include "engine/base/fail.h"

#include <array>

namespace parlor::foreign {

Stored adopt(TensorReader& tensors, const std::vector<const StoredTensor*>& parts, StackShape shape,
             ForeignMatrix foreign, WeightType type) {
    const Matrix matrix{type, shape.stack * shape.rows, shape.columns};
    for (const StoredTensor* part : parts) {
        foreign.parts.push_back(part->bytes);
        foreign.bytesPerWeight += static_cast<double>(part->bytes.size());
    }
    foreign.bytesPerWeight /= static_cast<double>(matrix.rows * matrix.columns);
    foreign.release = [parts] {
        for (const StoredTensor* part : parts)
            part->file->release(part->bytes);
    };
    return tensors.adopt(std::move(foreign), matrix, parts.front()->file);
}

WeightType affineTypeFor(std::size_t bits, std::size_t groupSize, std::size_t columns, WeightType numbers) {
    const auto suits = [&](std::size_t size) { return groupSize % size == 0 && columns % size == 0; };
    if (bits == 8)
        return suits(64) ? WeightType::A8_64 : WeightType::F32;
    if (suits(128))
        return WeightType::A4_128;
    if (suits(64) && numbers != WeightType::F32)
        return numbers == WeightType::F16 ? WeightType::A4_64_F16 : WeightType::A4_64_BF16;
    return suits(32) ? WeightType::A4_32 : WeightType::F32;
}

std::byte* writeAffine(WeightType type, Affine affine, std::byte* block) {
    const WeightTraits& numbers = traits(type == WeightType::A4_64_F16    ? WeightType::F16
                                         : type == WeightType::A4_64_BF16 ? WeightType::BF16
                                                                          : WeightType::F32);
    numbers.encode(std::array{affine.scale, affine.bias}.data(), 2, block);
    return block + 2 * numbers.blockBytes;
}

void refuseLayout(const TensorReader& tensors, const std::string& name, std::string_view what) {
    fail("{} stores {} {}, which Parlor cannot run. Download the model as GGUF (Q4_K_M or Q8_0), as 4-bit GPTQ or MLX, "
         "or as BF16 safetensors instead.",
         tensors.checkpoint().path, name, what);
}

} // namespace parlor::foreign
