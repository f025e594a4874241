#include "engine/vulkan/vulkan_device.h"

#include "engine/vulkan/caches.h"
#include "engine/vulkan/weights.h"

namespace parlor {
namespace vulkan {
namespace {

constexpr std::size_t leastStackBytes = 16 << 20;

static_assert(static_cast<int>(Activation::ExactGelu) + 1 == static_cast<int>(NumberChange::Multiplied));

} // namespace

std::uint64_t VulkanDevice::bytesFor(const Matrix& stored, bool quantize) const {
    return stored.rows * rowBytes(placedTypeOf(stored, quantize, isExact_), roundUp(stored.columns, runSize));
}

std::unique_ptr<WeightStore> VulkanDevice::makeWeightStore(WeightStore::Options options) {
    return std::make_unique<GpuWeights>(queue_, std::move(options), isExact_);
}

std::unique_ptr<CacheStore> VulkanDevice::makeCache(const CacheShape& shape, const CacheOptions& options) {
    if (const auto* keysAndValues = std::get_if<KeyValueShape>(&shape))
        return std::make_unique<GpuKeysAndValues>(queue_, KeyValueLayout(*keysAndValues, options));
    if (const auto* state = std::get_if<StateShape>(&shape))
        return std::make_unique<GpuState>(queue_, state->floats);
    return nullptr;
}

Tensor VulkanDevice::makeTensor(std::size_t rows, std::size_t width) {
    const std::size_t stride = roundUp(width, runSize);
    const std::size_t bytes = std::max(rows * stride, runSize) * sizeof(float);
    if (top_.used > 0 && top_.used + bytes > stack_[top_.allocation]->size)
        top_ = {top_.allocation + 1, 0};
    stack_.resize(std::max(stack_.size(), top_.allocation + 1));
    Memory& memory = stack_[top_.allocation];
    if (!memory || memory->size < bytes)
        memory = gpu_.allocate(std::max(bytes, leastStackBytes));
    const Address address = memory->address + std::exchange(top_.used, top_.used + bytes);
    return {std::bit_cast<Buffer*>(address), 0, rows, width, stride};
}

void VulkanDevice::leaveScope() {
    top_ = marks_.back();
    marks_.pop_back();
}

void VulkanDevice::write(std::span<const float> numbers, const Tensor& tensor) {
    queue_.send(std::as_bytes(numbers.first(tensor.rows * tensor.width)), bytesOf(tensor));
}

void VulkanDevice::read(const Tensor& tensor, std::span<float> numbers) {
    queue_.receive(bytesOf(tensor), std::as_writable_bytes(numbers.first(tensor.rows * tensor.width)));
    // Even with no rows: the caller is about to commit a batch, and its time and any loss belong to this one.
    queue_.finish();
}

void VulkanDevice::scale(const Source& source, float factor, const Target& target) {
    const std::size_t width = source.norm != nullptr ? source.norm->weights.size : source.tensor.width;
    if (width > 0)
        norm({source.tensor, width, width, source.norm}, source.tensor.width / width, factor, target, width, width);
}

void VulkanDevice::norm(const Heads& parts, std::size_t count, float factor, const Target& target, std::size_t pitch,
                        std::size_t paddedWidth) {
    const Norm given = parts.norm != nullptr ? *parts.norm : Norm();
    queue_.dispatch({Shader::Norm}, {count, parts.tensor.rows},
                    NormCall{.inputs = addressOf(parts.tensor),
                             .outputs = addressOf(target.tensor),
                             .weights = addressOf(given.weights),
                             .biases = addressOf(given.biases),
                             .width = parts.width,
                             .paddedWidth = paddedWidth,
                             .inputStride = parts.tensor.stride,
                             .inputPitch = parts.pitch,
                             .outputStride = target.tensor.stride,
                             .outputPitch = pitch,
                             .epsilon = given.epsilon,
                             .factor = factor,
                             .accumulates = target.accumulates});
}

void VulkanDevice::gate(std::optional<Activation> activation, const Tensor& gates, const Tensor& values) {
    change(activation ? static_cast<int>(*activation) : static_cast<int>(NumberChange::Multiplied), values, gates);
}

void VulkanDevice::clamp(const Tensor& tensor, Range range) {
    change(static_cast<int>(NumberChange::Clamped), tensor, {}, range);
}

void VulkanDevice::change(Word kind, const Tensor& values, const Tensor& gates, Range numbers) {
    queue_.dispatch({Shader::EachNumber}, groupsOver(values),
                    NumberCall{.values = addressOf(values),
                               .gates = addressOf(gates),
                               .width = values.width,
                               .valueStride = values.stride,
                               .gateStride = gates.stride,
                               .gateStep = gates.width > 1,
                               .change = kind,
                               .first = numbers.least,
                               .second = numbers.most});
}

} // namespace vulkan

std::unique_ptr<GpuDevice> openGpu(const GpuInfo& gpu, bool isExact) {
    return std::make_unique<vulkan::VulkanDevice>(gpu, isExact);
}

} // namespace parlor
