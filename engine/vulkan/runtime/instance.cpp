#include "engine/vulkan/runtime/instance.h"

#include "engine/base/system/memory.h"
#include "engine/base/system/shared_library.h"

#include <fmt/core.h>

#include <algorithm>

namespace parlor {
namespace vulkan {
namespace {

/// What the largest shader declares.
constexpr std::uint32_t neededSharedBytes = 32 << 10;

PFN_vkGetInstanceProcAddr findLoader() {
    void* function = findInLibrary("vulkan", 1, "vkGetInstanceProcAddr");
    if (function == nullptr)
        throw DeviceLost("This system has no Vulkan library.");
    return reinterpret_cast<PFN_vkGetInstanceProcAddr>(function);
}

VkInstance createInstance(PFN_vkGetInstanceProcAddr find, const std::string& callName) {
    const DriverCall call(callName);
    auto application = blank<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
    application.pApplicationName = "Parlor";
    application.apiVersion = VK_API_VERSION_1_2;
    auto info = blank<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
    info.pApplicationInfo = &application;
    VkInstance instance = nullptr;
    if (reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(&info, nullptr, &instance) !=
        VK_SUCCESS)
        throw DeviceLost("This system has no Vulkan driver.");
    return instance;
}

/// Vulkan gives a list in two calls: its length, and then its items.
template <class Item>
std::vector<Item> listOf(const auto& give) {
    std::uint32_t count = 0;
    give(&count, static_cast<Item*>(nullptr));
    std::vector<Item> items(count);
    give(&count, items.data());
    items.resize(count);
    return items;
}

GpuInfo::Kind kindOf(VkPhysicalDeviceType type) {
    return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? GpuInfo::Kind::Discrete
           : type == VK_PHYSICAL_DEVICE_TYPE_CPU        ? GpuInfo::Kind::Software
                                                        : GpuInfo::Kind::Integrated;
}

} // namespace

Instance::Instance(std::string callName)
    : callName_(std::move(callName)), find_(findLoader()), handle_(createInstance(find_, callName_)) {}

std::vector<VkPhysicalDevice> Instance::devices() const {
    return listOf<VkPhysicalDevice>([&](auto... list) { vkEnumeratePhysicalDevices(handle_, list...); });
}

GpuInfo Instance::describe(VkPhysicalDevice device) const {
    VkPhysicalDeviceProperties plain{};
    vkGetPhysicalDeviceProperties(device, &plain);
    GpuInfo info{.name = plain.deviceName, .kind = kindOf(plain.deviceType)};
    if (plain.apiVersion < VK_API_VERSION_1_2) {
        info.problem = "Its driver is older than Vulkan 1.2.";
        return info;
    }
    auto driver = blank<VkPhysicalDeviceDriverProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
    auto properties = blank<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
    properties.pNext = &driver;
    vkGetPhysicalDeviceProperties2(device, &properties);
    info.driver = fmt::format("{} {}", driver.driverName, driver.driverInfo);
    info.freeBytes = freeBytesOf(device, info.kind == GpuInfo::Kind::Discrete);

    auto newer = blank<VkPhysicalDeviceVulkan12Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    auto features = blank<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    features.pNext = &newer;
    vkGetPhysicalDeviceFeatures2(device, &features);
    if (newer.bufferDeviceAddress == VK_FALSE)
        info.problem = "Its driver gives no addresses of buffers.";
    else if (plain.limits.maxComputeSharedMemorySize < neededSharedBytes)
        info.problem = "It has less than 32 KiB of memory for a workgroup.";
    else if (!queueFamilyOf(device))
        info.problem = "It runs no compute shaders.";
    return info;
}

/// One without graphics comes first, since the desktop then need not wait for a model's work.
std::optional<std::uint32_t> Instance::queueFamilyOf(VkPhysicalDevice device) const {
    const auto families = listOf<VkQueueFamilyProperties>(
        [&](auto... list) { vkGetPhysicalDeviceQueueFamilyProperties(device, list...); });
    for (const VkQueueFlags looked : {VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT, +VK_QUEUE_COMPUTE_BIT})
        for (std::uint32_t family = 0; family < families.size(); ++family)
            if ((families[family].queueFlags & looked) == VK_QUEUE_COMPUTE_BIT)
                return family;
    return std::nullopt;
}

bool Instance::has(VkPhysicalDevice device, std::string_view extension) const {
    const auto extensions = listOf<VkExtensionProperties>(
        [&](auto... list) { vkEnumerateDeviceExtensionProperties(device, nullptr, list...); });
    return std::ranges::any_of(extensions,
                               [&](const VkExtensionProperties& each) { return each.extensionName == extension; });
}

std::uint64_t Instance::freeBytesOf(VkPhysicalDevice device, bool isDiscrete) const {
    const bool hasBudget = has(device, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
    auto budget = blank<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
    auto memory = blank<VkPhysicalDeviceMemoryProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2);
    memory.pNext = hasBudget ? &budget : nullptr;
    vkGetPhysicalDeviceMemoryProperties2(device, &memory);

    std::uint64_t largestOwn = 0;
    std::uint64_t all = 0;
    for (std::uint32_t index = 0; index < memory.memoryProperties.memoryHeapCount; ++index) {
        const VkMemoryHeap& heap = memory.memoryProperties.memoryHeaps[index];
        const std::uint64_t bytes =
            hasBudget ? budget.heapBudget[index] - std::min(budget.heapBudget[index], budget.heapUsage[index])
                      : heap.size;
        all += bytes;
        if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0)
            largestOwn = std::max(largestOwn, bytes);
    }
    return isDiscrete ? largestOwn : std::min(all, freeMemory());
}

} // namespace vulkan

std::vector<GpuInfo> listGpus() try {
    const vulkan::Instance instance(allGpus);
    std::vector<GpuInfo> gpus;
    for (VkPhysicalDevice device : instance.devices()) {
        gpus.push_back(instance.describe(device));
        gpus.back().index = static_cast<int>(gpus.size()) - 1;
    }
    return gpus;
} catch (const DeviceLost&) {
    return {};
}

} // namespace parlor
