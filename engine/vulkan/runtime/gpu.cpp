#include "engine/vulkan/runtime/gpu.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace parlor::vulkan {

Gpu::Gpu(const GpuInfo& info) : vk(info.identity()), info_(info) {
    const std::vector<VkPhysicalDevice> devices = vk.devices();
    if (std::cmp_greater_equal(info.index, devices.size()) || vk.describe(devices[info.index]).name != info.name)
        throw DeviceLost(info.name + " has gone.");
    VkPhysicalDevice physical = devices[info.index];
    auto memory = blank<VkPhysicalDeviceMemoryProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2);
    vk.vkGetPhysicalDeviceMemoryProperties2(physical, &memory);
    memory_ = memory.memoryProperties;
    queueFamily_ = vk.queueFamilyOf(physical).value_or(0);

    const float priority = 0;
    auto queue = blank<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
    queue.queueFamilyIndex = queueFamily_;
    queue.queueCount = 1;
    queue.pQueuePriorities = &priority;
    auto creation = blank<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    creation.queueCreateInfoCount = 1;
    creation.pQueueCreateInfos = &queue;
    features_ = featuresOf(vk, physical);
    check(createDevice(vk, physical, features_, creation, device_));
}

Gpu::~Gpu() {
    vk.vkDeviceWaitIdle(device_);
    for (const auto& [address, allocation] : allocations_)
        free(allocation);
    vk.vkDestroyDevice(device_, nullptr);
}

void Gpu::check(VkResult result) {
    if (failure_ == VK_SUCCESS)
        failure_ = result;
    if (failure_ == VK_ERROR_OUT_OF_DEVICE_MEMORY || failure_ == VK_ERROR_OUT_OF_HOST_MEMORY)
        throw GpuFull(info_.name + " ran out of memory.");
    if (failure_ == VK_ERROR_DEVICE_LOST)
        throw DeviceLost(info_.name + " stopped answering.");
    if (failure_ != VK_SUCCESS)
        throw DeviceLost(fmt::format("{} failed with Vulkan's error {}.", info_.name, static_cast<int>(failure_)));
}

Memory Gpu::allocate(std::size_t bytes, Use use) {
    Allocation made{.size = bytes};
    try {
        auto buffer = blank<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
        buffer.size = bytes;
        buffer.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                       VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
        check(vk.vkCreateBuffer(device_, &buffer, nullptr, &made.buffer));
        VkMemoryRequirements needs{};
        vk.vkGetBufferMemoryRequirements(device_, made.buffer, &needs);

        auto flags = blank<VkMemoryAllocateFlagsInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
        flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
        auto request = blank<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
        request.pNext = &flags;
        request.allocationSize = needs.size;
        VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
        for (const std::uint32_t type : memoryTypesFor(use, needs.memoryTypeBits)) {
            request.memoryTypeIndex = type;
            if (result != VK_SUCCESS)
                result = vk.vkAllocateMemory(device_, &request, nullptr, &made.memory);
        }
        // A call that fails leaves its result undefined.
        made.memory = result == VK_SUCCESS ? made.memory : VK_NULL_HANDLE;
        check(result);
        check(vk.vkBindBufferMemory(device_, made.buffer, made.memory, 0));
        void* mapped = nullptr;
        if (use != Use::Own)
            check(vk.vkMapMemory(device_, made.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
        made.mapped = static_cast<std::byte*>(mapped);
    } catch (const DeviceLost&) {
        free(made);
        throw;
    }
    auto address = blank<VkBufferDeviceAddressInfo>(VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO);
    address.buffer = made.buffer;
    made.address = vk.vkGetBufferDeviceAddress(device_, &address);
    return {&allocations_.emplace(made.address, made).first->second, {this}};
}

void Gpu::freeRetired() {
    for (const Address address : retired_)
        free(allocations_.extract(address).mapped());
    retired_.clear();
}

/// The best first. An integrated GPU's own heap may be small, and the rest of the memory is as near to it.
std::vector<std::uint32_t> Gpu::memoryTypesFor(Use use, std::uint32_t allowed) const {
    constexpr VkMemoryPropertyFlags own = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    constexpr VkMemoryPropertyFlags visible =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    constexpr VkMemoryPropertyFlags cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    const bool isMapped = use != Use::Own;
    const VkMemoryPropertyFlags needed = isMapped ? visible : 0;
    const VkMemoryPropertyFlags wanted = !isMapped ? own : use == Use::Receiving ? cached : 0;
    const auto flagsOf = [&](std::uint32_t type) { return memory_.memoryTypes[type].propertyFlags; };
    std::vector<std::uint32_t> types;
    // Types with other flags need features that are not turned on.
    for (std::uint32_t type = 0; type < memory_.memoryTypeCount; ++type)
        if ((allowed >> type & 1U) != 0 && (flagsOf(type) & needed) == needed &&
            (flagsOf(type) & ~(own | visible | cached)) == 0)
            types.push_back(type);
    std::ranges::stable_partition(types, [&](std::uint32_t type) { return (flagsOf(type) & wanted) == wanted; });
    return types;
}

void Gpu::free(const Allocation& allocation) const {
    vk.vkDestroyBuffer(device_, allocation.buffer, nullptr);
    vk.vkFreeMemory(device_, allocation.memory, nullptr);
}

} // namespace parlor::vulkan
