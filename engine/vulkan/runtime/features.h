#pragma once

#include "engine/vulkan/runtime/instance.h"

namespace parlor::vulkan {

/// What a device has beyond the plain path. The variable PARLOR_GPU_FEATURES, if it is set, lists those that may be
/// used: subgroups, halves, integers and matrices.
struct Features {
    bool hasSubgroups = false;
    bool hasHalves = false;
    bool hasIntegerDot = false;
    std::uint32_t matrixSide = 0; ///< Of its cooperative matrices; 0 for none.
    std::uint32_t subgroupSize = 0;
};

Features featuresOf(const Instance& vk, VkPhysicalDevice device);

/// With those turned on. `creation` has the queues.
VkResult createDevice(const Instance& vk, VkPhysicalDevice physical, const Features& features,
                      VkDeviceCreateInfo creation, VkDevice& device);

} // namespace parlor::vulkan
