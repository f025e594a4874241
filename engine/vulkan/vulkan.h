#pragma once

#include "engine/device/device.h"
#include "engine/device/gpus.h"

/// The rest of the engine includes nothing else of this folder, and so none of Vulkan's headers.
namespace parlor {

/// Once one of its calls has thrown DeviceLost, all that wait for it do.
class GpuDevice : public Device {
public:
    /// What a matrix would take here. `quantize` is as in WeightStore::Options.
    virtual std::uint64_t bytesFor(const Matrix& stored, bool quantize) const = 0;
    /// Waits for all that it has been given.
    virtual void finish() = 0;
    /// Since it was opened.
    virtual const GpuTraffic& traffic() const = 0;
};

/// One that listGpus() has given. `isExact` is as in GpuChoice.
std::unique_ptr<GpuDevice> openGpu(const GpuInfo& gpu, bool isExact);

} // namespace parlor
