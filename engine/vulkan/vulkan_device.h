#pragma once

#include "engine/vulkan/addresses.h"
#include "engine/vulkan/calls.h"

namespace parlor::vulkan {

class GpuKeysAndValues;
class GpuState;

/// Runs layers on a GPU. Each group of operations is in the file that it names.
class VulkanDevice final : public GpuDevice {
public:
    VulkanDevice(const GpuInfo& info, bool isExact) : gpu_(info), isExact_(isExact) {}

    // vulkan_device.cpp
    std::uint64_t bytesFor(const Matrix& stored, bool quantize) const override;
    void finish() override { queue_.finish(); }
    const GpuTraffic& traffic() const override { return queue_.traffic(); }
    void setThreads(int /*threads*/) override {}
    std::unique_ptr<WeightStore> makeWeightStore(WeightStore::Options options) override;
    std::unique_ptr<CacheStore> makeCache(const CacheShape& shape, const CacheOptions& options) override;
    Tensor makeTensor(std::size_t rows, std::size_t width) override;
    void write(std::span<const float> numbers, const Tensor& tensor) override;
    void read(const Tensor& tensor, std::span<float> numbers) override;
    void scale(const Source& source, float factor, const Target& target) override;
    void gate(std::optional<Activation> activation, const Tensor& gates, const Tensor& values) override;
    void clamp(const Tensor& tensor, Range range) override;

    // products.cpp and experts.cpp
    Tensor lookUp(const Matrix& table, std::span<const Token> tokens) override;
    void multiply(const Linear& linear, const Source& source, const Target& target) override;
    Tensor multiplyEachHead(std::span<const Linear> matrices, const Heads& heads) override;
    void feedForward(const FeedForward& weights, const Source& source, const Target& target) override;
    Tensor route(const Router& router, const Tensor& logits) override;
    void mixExperts(std::span<const FeedForward> experts, const Tensor& choices, const Source& source,
                    const Target& target) override;
    void computeLogits(const Linear& linear, const Source& source, const LogitOptions& options,
                       std::span<float> logits) override;

    // attention.cpp
    Tensor angles(const Rope& rope, std::span<const RotaryPosition> positions) override;
    void remember(const RotatedHeads& keys, const Heads& values, Sequences sequences) override;
    Tensor attend(const RotatedHeads& queries, const AttendOptions& options, Sequences sequences) override;

    // scans.cpp
    Tensor convolve(const Convolution& convolution, const Tensor& inputs, Sequences sequences) override;
    Tensor scan(const GatedDeltaRule& rule, const Tensor& inputs, Sequences sequences) override;
    Tensor scan(const SelectiveScan& weights, const Tensor& inputs, Sequences sequences) override;

private:
    /// Tensors are taken from the end of a stack of allocations.
    struct Mark {
        std::size_t allocation = 0;
        std::size_t used = 0;
    };

    void enterScope(const char* /*name*/) override { marks_.push_back(top_); }
    void leaveScope() override;

    /// Norms each part of the rows into that part of the target, and pads it with zeros.
    void norm(const Heads& parts, std::size_t count, float factor, const Target& target, std::size_t pitch,
              std::size_t paddedWidth);
    /// Without gates, each value is changed by itself.
    void change(Word kind, const Tensor& values, const Tensor& gates = {}, Range numbers = {});

    /// The source as a product reads it: normed, aligned, padded, and apart from the target.
    Tensor inputFor(const Source& source, const Tensor& target = {});
    void multiplyInput(const Linear& linear, const Tensor& input, const Target& target);
    /// A row for each group of each token, as in LogitOptions.
    Tensor multiplyGroups(const Linear& linear, const Tensor& input, std::span<const Token> groups);
    /// It lasts as a tensor does.
    Address sendTable(std::span<const std::byte> bytes);
    void mixSomeExperts(std::span<const FeedForward> experts, const Tensor& choices, const Tensor& input,
                        const Target& target);

    // product_kernels.cpp
    /// `call` has all but the matrix's shape.
    void dispatchProduct(const Matrix& matrix, std::size_t rows, ProductKind kind, Shader shader, std::size_t tokens,
                         std::size_t depth, ProductCall call);
    /// The fastest for many tokens that this device computes rightly. The first call for a type waits for a check.
    Shader tileShaderFor(const Matrix& matrix);
    bool computesRightly(Shader shader, const Matrix& matrix);
    /// The input as that shader reads it.
    Tensor roundedFor(Shader shader, const Tensor& input);

    /// For rows of one sequence that either all see one another, or each see only those before it.
    void attendAlike(const RotatedHeads& queries, const AttendOptions& options, const SequenceRows& rows,
                     const Tensor& results);

    /// `history` counts the floats of the state that come before the convolution's own.
    void convolveRows(const Convolution& convolution, const Tensor& inputs, const Tensor& outputs, GpuState& state,
                      std::size_t history, bool takesSilu);
    /// `call` has all but the rows and the state.
    void scanRows(const Kernel& kernel, Workgroups groups, ScanCall call, const Tensor& mixed, const Tensor& logits,
                  const Tensor& outputs, GpuState& state);
    using Advance = std::function<void(GpuState& state, const Tensor& inputs, const Tensor& outputs)>;
    /// Has `advance` take each sequence's state through its rows, and again through the part of a draft that is kept.
    Tensor advanceEach(Sequences sequences, const Tensor& inputs, std::size_t width, const Advance& advance);

    Gpu gpu_;
    Queue queue_{gpu_};
    bool isExact_;
    std::map<WeightType, Shader> tileShaders_;
    std::vector<Memory> stack_;
    Mark top_;
    std::vector<Mark> marks_;
};

} // namespace parlor::vulkan
