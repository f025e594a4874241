#include "engine/vulkan/runtime/features.h"

#include <cstdlib>
#include <utility>

namespace parlor::vulkan {
namespace {

/// Puts a structure into another's list of extensions.
void chain(auto& head, auto& added) {
    added.pNext = const_cast<void*>(std::exchange(head.pNext, &added));
}

template <class Structure>
Structure askFeatures(const Instance& vk, VkPhysicalDevice device, VkStructureType type) {
    auto asked = blank<Structure>(type);
    auto all = blank<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    chain(all, asked);
    vk.vkGetPhysicalDeviceFeatures2(device, &all);
    return asked;
}

template <class Structure>
Structure askProperties(const Instance& vk, VkPhysicalDevice device, VkStructureType type) {
    auto asked = blank<Structure>(type);
    auto all = blank<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
    chain(all, asked);
    vk.vkGetPhysicalDeviceProperties2(device, &all);
    return asked;
}

/// Of square matrices of halves with sums of floats, that the shader can share out.
std::uint32_t matrixSideOf([[maybe_unused]] const Instance& vk, [[maybe_unused]] VkPhysicalDevice device,
                           [[maybe_unused]] std::uint32_t subgroupSize) {
    std::uint32_t side = 0;
#ifdef PARLOR_COOPERATIVE_MATRICES
    if (!vk.has(device, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME) ||
        !vk.has(device, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME) ||
        askFeatures<VkPhysicalDeviceCooperativeMatrixFeaturesKHR>(
            vk, device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR)
                .cooperativeMatrix == VK_FALSE)
        return 0;
    std::uint32_t count = 0;
    vk.vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR(device, &count, nullptr);
    std::vector shapes(count,
                       blank<VkCooperativeMatrixPropertiesKHR>(VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR));
    vk.vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR(device, &count, shapes.data());
    for (const VkCooperativeMatrixPropertiesKHR& shape : shapes)
        if ((shape.MSize == 8 || shape.MSize == 16) && shape.NSize == shape.MSize && shape.KSize == shape.MSize &&
            shape.MSize <= subgroupSize && shape.scope == VK_SCOPE_SUBGROUP_KHR &&
            shape.AType == VK_COMPONENT_TYPE_FLOAT16_KHR && shape.BType == VK_COMPONENT_TYPE_FLOAT16_KHR &&
            shape.CType == VK_COMPONENT_TYPE_FLOAT32_KHR && shape.ResultType == VK_COMPONENT_TYPE_FLOAT32_KHR)
            side = std::max(side, shape.MSize);
#endif
    return side;
}

} // namespace

Features featuresOf(const Instance& vk, VkPhysicalDevice device) {
    const char* listed = std::getenv("PARLOR_GPU_FEATURES");
    const auto isAllowed = [&](const char* name) {
        return listed == nullptr || std::string_view(listed).find(name) != std::string_view::npos;
    };
    const auto newer = askFeatures<VkPhysicalDeviceVulkan12Features>(
        vk, device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const auto subgroups = askProperties<VkPhysicalDeviceSubgroupProperties>(
        vk, device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
    Features features{.hasSubgroups = isAllowed("subgroups") &&
                                      (subgroups.supportedOperations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT) != 0,
                      .hasHalves = isAllowed("halves") && newer.shaderFloat16 == VK_TRUE,
                      .subgroupSize = subgroups.subgroupSize};
    // Where the driver only emulates it, floats are faster.
    if (isAllowed("integers") && vk.has(device, VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME))
        features.hasIntegerDot =
            listed != nullptr ||
            askProperties<VkPhysicalDeviceShaderIntegerDotProductPropertiesKHR>(
                vk, device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_PROPERTIES_KHR)
                    .integerDotProduct4x8BitPackedSignedAccelerated == VK_TRUE;
    if (isAllowed("matrices") && newer.shaderFloat16 == VK_TRUE && newer.vulkanMemoryModelDeviceScope == VK_TRUE)
        features.matrixSide = matrixSideOf(vk, device, subgroups.subgroupSize);
    return features;
}

VkResult createDevice(const Instance& vk, VkPhysicalDevice physical, const Features& features,
                      VkDeviceCreateInfo creation, VkDevice& device) {
    std::vector<const char*> extensions;
    auto newer = blank<VkPhysicalDeviceVulkan12Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    newer.bufferDeviceAddress = VK_TRUE;
    newer.shaderFloat16 = features.hasHalves || features.matrixSide > 0 ? VK_TRUE : VK_FALSE;
    chain(creation, newer);

    auto integers = blank<VkPhysicalDeviceShaderIntegerDotProductFeaturesKHR>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES_KHR);
    integers.shaderIntegerDotProduct = VK_TRUE;
    if (features.hasIntegerDot) {
        extensions.push_back(VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME);
        chain(creation, integers);
    }
#ifdef PARLOR_COOPERATIVE_MATRICES
    auto matrices = blank<VkPhysicalDeviceCooperativeMatrixFeaturesKHR>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR);
    matrices.cooperativeMatrix = VK_TRUE;
    auto sizes = blank<VkPhysicalDeviceSubgroupSizeControlFeaturesEXT>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT);
    sizes.computeFullSubgroups = VK_TRUE;
    if (features.matrixSide > 0) {
        extensions.insert(extensions.end(),
                          {VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME});
        newer.vulkanMemoryModel = newer.vulkanMemoryModelDeviceScope = VK_TRUE;
        chain(creation, matrices);
        chain(creation, sizes);
    }
#endif
    creation.enabledExtensionCount = extensions.size();
    creation.ppEnabledExtensionNames = extensions.data();
    return vk.vkCreateDevice(physical, &creation, nullptr, &device);
}

} // namespace parlor::vulkan
