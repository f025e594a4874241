#pragma once

#include "engine/vulkan/runtime/features.h"

#include <map>
#include <memory>

namespace parlor::vulkan {

/// A byte's place in a GPU's memory. 0 is none.
using Address = VkDeviceAddress;

/// An open device, and its memory.
class Gpu {
public:
    enum class Use {
        Own, ///< A card's own memory while that has room. More than was planned for then slows down, and does not fail.
        Sending,   ///< The host writes it.
        Receiving, ///< The host reads it.
    };

    struct Allocation {
        VkBuffer buffer = VK_NULL_HANDLE;
        VkDeviceMemory memory = VK_NULL_HANDLE;
        Address address = 0;
        std::size_t size = 0;
        std::byte* mapped = nullptr; ///< Null if it is the device's own.
    };

    /// Commands that have yet to run may still use what is let go, so it stays until freeRetired().
    struct Retire {
        Gpu* gpu;
        void operator()(const Allocation* allocation) const { gpu->retired_.push_back(allocation->address); }
    };
    using Memory = std::unique_ptr<const Allocation, Retire>;

    explicit Gpu(const GpuInfo& info);
    ~Gpu();
    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;

    const Instance vk;

    VkDevice device() const { return device_; }
    const Features& features() const { return features_; }
    std::uint32_t queueFamily() const { return queueFamily_; }

    /// Throws DeviceLost for any failure, and for every result after that.
    void check(VkResult result);

    /// Its contents are undefined.
    Memory allocate(std::size_t bytes, Use use = Use::Own);
    /// The allocation that an address lies in.
    const Allocation& holderOf(Address address) const { return std::prev(allocations_.upper_bound(address))->second; }
    /// For when no command is waiting or running.
    void freeRetired();

private:
    std::vector<std::uint32_t> memoryTypesFor(Use use, std::uint32_t allowed) const;
    void free(const Allocation& allocation) const;

    GpuInfo info_;
    Features features_;
    VkPhysicalDeviceMemoryProperties memory_{};
    std::uint32_t queueFamily_ = 0;
    VkDevice device_ = nullptr;
    VkResult failure_ = VK_SUCCESS;
    std::map<Address, Allocation> allocations_;
    std::vector<Address> retired_;
};

using Memory = Gpu::Memory;

} // namespace parlor::vulkan
