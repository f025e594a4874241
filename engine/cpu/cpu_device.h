#pragma once

#include "engine/cpu/workspace.h"
#include "engine/device/device.h"

namespace parlor {

/// Runs layers on this computer's cores, with one back end's kernels. Each group of operations is in the file that it
/// names.
class CpuDevice : public Device {
public:
    /// `usualThreads` is what setThreads() takes 0 for.
    CpuDevice(const Kernels& kernels, int threads, int usualThreads = 1);

    const Kernels& kernels() const { return workspace_.kernels; }
    ThreadPool& pool() { return workspace_.pool(); }

    // cpu_device.cpp
    void setThreads(int threads) override;
    std::unique_ptr<WeightStore> makeWeightStore(WeightStore::Options options) override;
    std::unique_ptr<CacheStore> makeCache(const CacheShape& shape, const CacheOptions& options) override;
    Tensor makeTensor(std::size_t rows, std::size_t width) override;
    void write(std::span<const float> numbers, const Tensor& tensor) override;
    void read(const Tensor& tensor, std::span<float> numbers) override;
    Tensor lookUp(const Matrix& table, std::span<const Token> tokens) override;
    void scale(const Source& source, float factor, const Target& target) override;
    void gate(std::optional<Activation> activation, const Tensor& gates, const Tensor& values) override;
    void clamp(const Tensor& tensor, Range range) override;

    // product.cpp
    void multiply(const Linear& linear, const Source& source, const Target& target) override;
    Tensor multiplyEachHead(std::span<const Linear> matrices, const Heads& heads) override;
    void computeLogits(const Linear& linear, const Source& source, const LogitOptions& options,
                       std::span<float> logits) override;

    // feed_forward.cpp, router.cpp and experts.cpp
    void feedForward(const FeedForward& weights, const Source& source, const Target& target) override;
    Tensor route(const Router& router, const Tensor& logits) override;
    void mixExperts(std::span<const FeedForward> experts, const Tensor& choices, const Source& source,
                    const Target& target) override;

    // mixing/heads.cpp and mixing/attend.cpp
    Tensor angles(const Rope& rope, std::span<const RotaryPosition> positions) override;
    void remember(const RotatedHeads& keys, const Heads& values, Sequences sequences) override;
    Tensor attend(const RotatedHeads& queries, const AttendOptions& options, Sequences sequences) override;

    // mixing/scans.cpp and mixing/selective_scan.cpp
    Tensor convolve(const Convolution& convolution, const Tensor& inputs, Sequences sequences) override;
    Tensor scan(const GatedDeltaRule& rule, const Tensor& inputs, Sequences sequences) override;
    Tensor scan(const SelectiveScan& weights, const Tensor& inputs, Sequences sequences) override;

private:
    void enterScope(const char* name) override { workspace_.enter(name); }
    void leaveScope() override { workspace_.leave(); }

    int usualThreads_;
    Workspace workspace_;
};

} // namespace parlor
