#include "tests/gpu/watched_vulkan.h"

#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

namespace parlor::test {
namespace {

std::atomic<Fault> pendingFault = std::getenv("PARLOR_TEST_CRASH") != nullptr ? Fault::Crash : Fault::None;
std::atomic<int> callsLeft = 0;
std::atomic<bool> hasStruck = false;

std::mutex mutex;
std::string complaints;
std::map<VkInstance, VkDebugUtilsMessengerEXT> messengers;

PFN_vkVoidFunction real(VkInstance instance, const char* name) {
    static const auto find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
        dlsym(dlopen(PARLOR_VULKAN_LOADER, RTLD_NOW), "vkGetInstanceProcAddr"));
    return find(instance, name);
}
#define REAL(instance, name) reinterpret_cast<PFN_##name>(real(instance, #name))

/// The loader's entries for these serve every instance.
std::atomic<PFN_vkQueueSubmit> realSubmit;
std::atomic<PFN_vkAllocateMemory> realAllocate;
std::atomic<PFN_vkCmdDispatch> realDispatch;

bool strikes(Fault fault) {
    const bool isDue = pendingFault == fault && callsLeft-- <= 0;
    hasStruck = hasStruck || isDue;
    return isDue;
}

VkBool32 complain(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/, VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                  const VkDebugUtilsMessengerCallbackDataEXT* data, void* /*own*/) {
    const std::scoped_lock lock(mutex);
    if (complaints.size() < 2000)
        complaints += std::string(data->pMessage) + '\n';
    return VK_FALSE;
}

VkResult createInstance(const VkInstanceCreateInfo* given, const VkAllocationCallbacks* allocator,
                        VkInstance* instance) {
    const char* layer = "VK_LAYER_KHRONOS_validation";
    const std::array extensions{VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    const auto synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT features{
        VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &synchronization, 0, nullptr};
    VkInstanceCreateInfo info = *given;
    info.pNext = &features;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &layer;
    info.enabledExtensionCount = extensions.size();
    info.ppEnabledExtensionNames = extensions.data();
    if (const VkResult result = REAL(nullptr, vkCreateInstance)(&info, allocator, instance); result != VK_SUCCESS)
        return result;

    const VkDebugUtilsMessengerCreateInfoEXT listening{VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                       nullptr,
                                                       0,
                                                       VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                                                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                       VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                       complain,
                                                       nullptr};
    VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
    const VkResult result = REAL(*instance, vkCreateDebugUtilsMessengerEXT)(*instance, &listening, nullptr, &messenger);
    realSubmit = REAL(*instance, vkQueueSubmit);
    realAllocate = REAL(*instance, vkAllocateMemory);
    realDispatch = REAL(*instance, vkCmdDispatch);
    const std::scoped_lock lock(mutex);
    messengers[*instance] = messenger;
    return result;
}

void destroyInstance(VkInstance instance, const VkAllocationCallbacks* allocator) {
    std::unique_lock lock(mutex);
    VkDebugUtilsMessengerEXT messenger = messengers.extract(instance).mapped();
    lock.unlock();
    REAL(instance, vkDestroyDebugUtilsMessengerEXT)(instance, messenger, nullptr);
    REAL(instance, vkDestroyInstance)(instance, allocator);
}

VkResult submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* submissions, VkFence fence) {
    if (strikes(Fault::Crash))
        std::raise(SIGSEGV);
    return strikes(Fault::Loss) ? VK_ERROR_DEVICE_LOST : realSubmit.load()(queue, count, submissions, fence);
}

VkResult allocate(VkDevice device, const VkMemoryAllocateInfo* request, const VkAllocationCallbacks* allocator,
                  VkDeviceMemory* memory) {
    return strikes(Fault::NoMemory) ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                    : realAllocate.load()(device, request, allocator, memory);
}

void dispatch(VkCommandBuffer commands, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    realDispatch.load()(commands,
                        strikes(Fault::WrongResults) || (!hasStruck && strikes(Fault::OneWrongResult)) ? 1 : x, y, z);
}

} // namespace

void injectFault(Fault fault, int after) {
    callsLeft = after;
    hasStruck = false;
    pendingFault = fault;
}

bool hasFaultStruck() {
    return hasStruck;
}

std::string takeComplaints() {
    const std::scoped_lock lock(mutex);
    return std::exchange(complaints, {});
}

extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
    static const std::map<std::string_view, PFN_vkVoidFunction> own{
        {"vkCreateInstance", reinterpret_cast<PFN_vkVoidFunction>(createInstance)},
        {"vkDestroyInstance", reinterpret_cast<PFN_vkVoidFunction>(destroyInstance)},
        {"vkQueueSubmit", reinterpret_cast<PFN_vkVoidFunction>(submit)},
        {"vkAllocateMemory", reinterpret_cast<PFN_vkVoidFunction>(allocate)},
        {"vkCmdDispatch", reinterpret_cast<PFN_vkVoidFunction>(dispatch)}};
    return own.contains(name) ? own.at(name) : real(instance, name);
}

} // namespace parlor::test
