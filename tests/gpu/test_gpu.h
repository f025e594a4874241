#pragma once

#include "engine/device/gpus.h"
#include "tests/gpu/watched_vulkan.h"

#include <QTest>

namespace parlor::test {

/// Lavapipe, unless PARLOR_TEST_GPU has another's index.
inline GpuInfo testGpu() {
    static const std::vector<GpuInfo> gpus = listGpus();
    bool isGiven = false;
    const int index = qEnvironmentVariableIntValue("PARLOR_TEST_GPU", &isGiven);
    for (const GpuInfo& gpu : gpus)
        if (isGiven ? gpu.index == index : gpu.kind == GpuInfo::Kind::Software)
            return gpu;
    throw Error("There is no device to test on. It needs mesa-vulkan-drivers and vulkan-validationlayers.");
}

/// A test's cleanup().
inline void verifyVulkanWasUsedRightly() {
    injectFault(Fault::None);
    const std::string complaints = takeComplaints();
    QVERIFY2(complaints.empty(), complaints.c_str());
}

} // namespace parlor::test
