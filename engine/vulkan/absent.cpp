// In place of the rest of this folder, where the build has no Vulkan headers or no shader compiler.

#include "engine/vulkan/vulkan.h"

namespace parlor {

std::vector<GpuInfo> listGpus() {
    return {};
}

std::unique_ptr<GpuDevice> openGpu(const GpuInfo& /*gpu*/, bool /*isExact*/) {
    throw DeviceLost("This Parlor was built without Vulkan.");
}

} // namespace parlor
