#include "engine/vulkan/runtime/queue.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace parlor::vulkan {
namespace {

constexpr std::size_t stagingBytes = 16 << 20;
/// Far below any driver's watchdog, and short enough for the desktop and for Stop.
constexpr double submissionSeconds = 0.05;
constexpr double leastPatience = 1e8;
/// The slowest GPUs do this many in a few hundredths of a second.
constexpr double firstPatience = 2e9;

constexpr VkPipelineStageFlags workingStages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;

} // namespace

Queue::Queue(Gpu& gpu)
    : gpu_(gpu), sending_(gpu.allocate(stagingBytes, Gpu::Use::Sending)),
      receiving_(gpu.allocate(stagingBytes, Gpu::Use::Receiving)), patience_(firstPatience) {
    gpu.vk.vkGetDeviceQueue(gpu.device(), gpu.queueFamily(), 0, &queue_);
    auto pool = blank<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    pool.queueFamilyIndex = gpu.queueFamily();
    gpu.check(gpu.vk.vkCreateCommandPool(gpu.device(), &pool, nullptr, &pool_));
}

Queue::~Queue() {
    gpu_.vk.vkDeviceWaitIdle(gpu_.device());
    gpu_.vk.vkDestroyCommandPool(gpu_.device(), pool_, nullptr);
}

void Queue::send(std::span<const std::byte> bytes, const ByteRows& to) {
    for (std::size_t done = 0; done < bytes.size();) {
        if (sent_ == stagingBytes)
            finish();
        const std::size_t size = std::min(bytes.size() - done, stagingBytes - sent_);
        transfer(to, {done, done + size}, *sending_, sent_);
        std::ranges::copy(bytes.subspan(done, size), sending_->mapped + sent_);
        sent_ += size;
        done += size;
    }
    traffic_.sentBytes += bytes.size();
}

void Queue::receive(const ByteRows& from, std::span<std::byte> bytes) {
    for (std::size_t done = 0; done < bytes.size(); done += stagingBytes) {
        const std::size_t size = std::min(bytes.size() - done, stagingBytes);
        transfer(from, {done, done + size}, *receiving_, 0);
        wait(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
        finish();
        std::copy_n(receiving_->mapped, size, bytes.data() + done);
    }
    traffic_.receivedBytes += bytes.size();
}

void Queue::copy(Address from, Address to, std::size_t bytes) {
    if (bytes == 0)
        return;
    const Gpu::Allocation& source = gpu_.holderOf(from);
    const Gpu::Allocation& target = gpu_.holderOf(to);
    const VkBufferCopy region{from - source.address, to - target.address, bytes};
    gpu_.vk.vkCmdCopyBuffer(next(), source.buffer, target.buffer, 1, &region);
}

void Queue::zero(Address at, std::size_t bytes) {
    if (bytes == 0)
        return;
    const Gpu::Allocation& target = gpu_.holderOf(at);
    gpu_.vk.vkCmdFillBuffer(next(), target.buffer, at - target.address, bytes, 0);
}

void Queue::spend(double operations) {
    spent_ += operations;
    if (spent_ < patience_)
        return;
    const double work = spent_;
    const auto started = std::chrono::steady_clock::now();
    finish();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - started;
    // It grows by steps, since one kind of work may be far quicker than the next.
    patience_ = std::clamp(work / time.count() * submissionSeconds, leastPatience, 2 * patience_);
}

void Queue::finish() {
    gpu_.check(VK_SUCCESS);
    if (std::exchange(isRecording_, false)) {
        gpu_.check(gpu_.vk.vkEndCommandBuffer(commands_));
        auto submission = blank<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
        submission.commandBufferCount = 1;
        submission.pCommandBuffers = &commands_;
        ++traffic_.submissions;
        gpu_.check(gpu_.vk.vkQueueSubmit(queue_, 1, &submission, VK_NULL_HANDLE));
        gpu_.check(gpu_.vk.vkQueueWaitIdle(queue_));
        gpu_.check(gpu_.vk.vkResetCommandPool(gpu_.device(), pool_, 0));
    }
    sent_ = 0;
    spent_ = 0;
    gpu_.freeRetired();
}

VkCommandBuffer Queue::next() {
    gpu_.check(VK_SUCCESS);
    if (commands_ == nullptr) {
        auto request = blank<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
        request.commandPool = pool_;
        request.commandBufferCount = 1;
        gpu_.check(gpu_.vk.vkAllocateCommandBuffers(gpu_.device(), &request, &commands_));
    }
    // What an earlier submission wrote needs a barrier too.
    const bool waits = !std::exchange(overlapsNext_, false) || !isRecording_;
    if (!std::exchange(isRecording_, true)) {
        auto beginning = blank<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
        beginning.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
        gpu_.check(gpu_.vk.vkBeginCommandBuffer(commands_, &beginning));
    }
    if (waits)
        wait(workingStages, writes | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT);
    return commands_;
}

void Queue::record(const Kernel& kernel, Workgroups groups, std::span<const std::byte> call) {
    if (groups.x * groups.y * groups.z == 0) {
        overlapsNext_ = false;
        return;
    }
    VkPipeline pipeline = pipelines_.of(kernel);
    VkCommandBuffer commands = next();
    gpu_.vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    gpu_.vk.vkCmdPushConstants(commands, pipelines_.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0, call.size(), call.data());
    gpu_.vk.vkCmdDispatch(commands, groups.x, groups.y, groups.z);
    ++traffic_.dispatches;
}

void Queue::wait(VkPipelineStageFlags stages, VkAccessFlags accesses) {
    auto barrier = blank<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
    barrier.srcAccessMask = writes;
    barrier.dstAccessMask = accesses;
    gpu_.vk.vkCmdPipelineBarrier(commands_, workingStages, stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

void Queue::transfer(const ByteRows& rows, Interval part, const Gpu::Allocation& staging, std::size_t at) {
    const Gpu::Allocation& own = gpu_.holderOf(rows.start);
    const bool sends = &staging == sending_.get();
    const std::size_t rowBytes = rows.stride == rows.bytes ? rows.bytes * rows.rows : rows.bytes;
    std::vector<VkBufferCopy> regions;
    for (std::size_t done = part.begin; done < part.end; done += regions.back().size) {
        const VkDeviceSize there = rows.start - own.address + done / rowBytes * rows.stride + done % rowBytes;
        const VkDeviceSize here = at + done - part.begin;
        regions.push_back(
            {sends ? here : there, sends ? there : here, std::min(rowBytes - done % rowBytes, part.end - done)});
    }
    gpu_.vk.vkCmdCopyBuffer(next(), sends ? staging.buffer : own.buffer, sends ? own.buffer : staging.buffer,
                            regions.size(), regions.data());
}

} // namespace parlor::vulkan
