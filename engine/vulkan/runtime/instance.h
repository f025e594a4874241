#pragma once

#include "engine/base/system/drivers.h"
#include "engine/device/gpus.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

namespace parlor::vulkan {

/// One of Vulkan's functions, each of whose calls is a DriverCall.
template <class Pointer>
struct Function;

template <class Result, class... Parameters>
struct Function<Result(VKAPI_PTR*)(Parameters...)> {
    PFN_vkVoidFunction found;
    const std::string& name;

    Result operator()(Parameters... arguments) const {
        const DriverCall call(name);
        return reinterpret_cast<Result(VKAPI_PTR*)(Parameters...)>(found)(arguments...);
    }
};

/// Vulkan's loader, which is found at run time, and its functions.
class Instance {
    // First, since the functions are looked up in it.
    std::string callName_;
    PFN_vkGetInstanceProcAddr find_;
    VkInstance handle_;

public:
    /// Throws DeviceLost if the system has no loader, or no driver.
    explicit Instance(std::string callName);
    ~Instance() { vkDestroyInstance(handle_, nullptr); }
    Instance(const Instance&) = delete;
    Instance& operator=(const Instance&) = delete;

    std::vector<VkPhysicalDevice> devices() const;
    GpuInfo describe(VkPhysicalDevice device) const;
    bool has(VkPhysicalDevice device, std::string_view extension) const;
    /// The family of queues to compute on. Empty if it has none.
    std::optional<std::uint32_t> queueFamilyOf(VkPhysicalDevice device) const;

#define PARLOR_FUNCTION(name)                                                                                          \
    const Function<PFN_##name> name { find_(handle_, #name), callName_ }
    PARLOR_FUNCTION(vkEnumeratePhysicalDevices);
    PARLOR_FUNCTION(vkEnumerateDeviceExtensionProperties);
    PARLOR_FUNCTION(vkGetPhysicalDeviceProperties);
    PARLOR_FUNCTION(vkGetPhysicalDeviceProperties2);
    PARLOR_FUNCTION(vkGetPhysicalDeviceFeatures2);
    PARLOR_FUNCTION(vkGetPhysicalDeviceMemoryProperties2);
    PARLOR_FUNCTION(vkGetPhysicalDeviceQueueFamilyProperties);
    PARLOR_FUNCTION(vkDestroyInstance);
    PARLOR_FUNCTION(vkCreateDevice);
    PARLOR_FUNCTION(vkDestroyDevice);
    PARLOR_FUNCTION(vkDeviceWaitIdle);
    PARLOR_FUNCTION(vkGetDeviceQueue);
    PARLOR_FUNCTION(vkCreateBuffer);
    PARLOR_FUNCTION(vkDestroyBuffer);
    PARLOR_FUNCTION(vkGetBufferMemoryRequirements);
    PARLOR_FUNCTION(vkGetBufferDeviceAddress);
    PARLOR_FUNCTION(vkAllocateMemory);
    PARLOR_FUNCTION(vkFreeMemory);
    PARLOR_FUNCTION(vkBindBufferMemory);
    PARLOR_FUNCTION(vkMapMemory);
    PARLOR_FUNCTION(vkCreateShaderModule);
    PARLOR_FUNCTION(vkDestroyShaderModule);
    PARLOR_FUNCTION(vkCreatePipelineLayout);
    PARLOR_FUNCTION(vkDestroyPipelineLayout);
    PARLOR_FUNCTION(vkCreateComputePipelines);
    PARLOR_FUNCTION(vkDestroyPipeline);
    PARLOR_FUNCTION(vkCreateCommandPool);
    PARLOR_FUNCTION(vkDestroyCommandPool);
    PARLOR_FUNCTION(vkResetCommandPool);
    PARLOR_FUNCTION(vkAllocateCommandBuffers);
    PARLOR_FUNCTION(vkBeginCommandBuffer);
    PARLOR_FUNCTION(vkEndCommandBuffer);
    PARLOR_FUNCTION(vkCmdBindPipeline);
    PARLOR_FUNCTION(vkCmdPushConstants);
    PARLOR_FUNCTION(vkCmdDispatch);
    PARLOR_FUNCTION(vkCmdPipelineBarrier);
    PARLOR_FUNCTION(vkCmdCopyBuffer);
    PARLOR_FUNCTION(vkCmdFillBuffer);
    PARLOR_FUNCTION(vkQueueSubmit);
    PARLOR_FUNCTION(vkQueueWaitIdle);
#ifdef PARLOR_COOPERATIVE_MATRICES
    PARLOR_FUNCTION(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR);
#endif
#undef PARLOR_FUNCTION

private:
    std::uint64_t freeBytesOf(VkPhysicalDevice device, bool isDiscrete) const;
};

/// One of Vulkan's structures, with nothing set but its type.
template <class Structure>
Structure blank(VkStructureType type) {
    Structure structure{};
    structure.sType = type;
    return structure;
}

} // namespace parlor::vulkan
