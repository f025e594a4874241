#pragma once

#include "engine/vulkan/runtime/pipelines.h"
#include "engine/vulkan/vulkan.h"

namespace parlor::vulkan {

struct Workgroups {
    std::size_t x = 1;
    std::size_t y = 1;
    std::size_t z = 1;
};

/// Rows of bytes in a GPU's memory. The host's have no gaps between them.
struct ByteRows {
    Address start;
    std::size_t bytes;
    std::size_t rows = 1;
    std::size_t stride = 0;
};

/// Records commands, which take effect in their order, and submits them only when a result is needed or they have
/// become long. So a token takes one submission.
class Queue {
public:
    explicit Queue(Gpu& gpu);
    ~Queue();
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;

    Gpu& gpu() const { return gpu_; }
    const GpuTraffic& traffic() const { return traffic_; }

    /// `call` is the shader's push constants.
    template <class Call>
    void dispatch(const Kernel& kernel, Workgroups groups, const Call& call) {
        static_assert(sizeof call <= Pipelines::callBytes);
        record(kernel, groups, std::as_bytes(std::span(&call, 1)));
    }
    /// The next command touches nothing that those since the last wait write, and writes nothing that they read.
    void overlapNext() { overlapsNext_ = true; }

    void send(std::span<const std::byte> bytes, const ByteRows& to);
    /// Waits for all that has been recorded.
    void receive(const ByteRows& from, std::span<std::byte> bytes);
    void copy(Address from, Address to, std::size_t bytes);
    /// Both are multiples of 4.
    void zero(Address at, std::size_t bytes);

    /// The operations that take about as long as a submission should.
    double patience() const { return patience_; }
    /// Tells of a prompt's work that has been recorded, and submits it once there is enough.
    void spend(double operations);
    /// Submits what has been recorded, and waits for it.
    void finish();

private:
    /// With the wait for the commands before.
    VkCommandBuffer next();
    void record(const Kernel& kernel, Workgroups groups, std::span<const std::byte> call);
    void wait(VkPipelineStageFlags stages, VkAccessFlags accesses);
    /// Between those bytes of the rows and a staging buffer.
    void transfer(const ByteRows& rows, Interval part, const Gpu::Allocation& staging, std::size_t at);

    Gpu& gpu_;
    Pipelines pipelines_{gpu_};
    Memory sending_;
    Memory receiving_;
    std::size_t sent_ = 0; ///< Of `sending_`, since the last submission.
    VkQueue queue_ = nullptr;
    VkCommandPool pool_ = VK_NULL_HANDLE;
    VkCommandBuffer commands_ = nullptr;
    bool isRecording_ = false;
    bool overlapsNext_ = false;
    double spent_ = 0;
    double patience_;
    GpuTraffic traffic_;
};

} // namespace parlor::vulkan
