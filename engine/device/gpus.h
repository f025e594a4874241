#pragma once

#include "engine/base/error.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace parlor {

/// A device that Vulkan offers.
struct GpuInfo {
    enum class Kind { Integrated, Discrete, Software };

    int index = 0;
    std::string name;
    std::string driver = {}; ///< With its version.
    Kind kind = Kind::Integrated;
    std::uint64_t freeBytes = 0; ///< Any but a discrete one takes them from the computer's own memory.
    std::string problem = {};    ///< Why Parlor cannot use it; empty if it can.

    /// Differs after its driver has been updated.
    std::string identity() const { return name + ", " + driver; }
};

/// The name of the DriverCalls that are about no one device. The others have its identity.
inline constexpr const char* allGpus = "Vulkan";

/// Empty without Vulkan. It starts the system's drivers, which may take a few tenths of a second.
std::vector<GpuInfo> listGpus();

/// How a model is to use a GPU.
struct GpuChoice {
    GpuInfo gpu;
    std::optional<int> layers = std::nullopt; ///< At most this many, which are the last. Unset is as many as fit.
    bool leavesExperts = false;               ///< On the CPU, even where they would fit.
    bool isExact = false;                     ///< Neither weights nor activations are rounded below float32.
    /// Loading and Session::evaluate() throw DeviceLost, rather than go on from the CPU. A reply always goes on.
    bool isRequired = false;
    /// Those that it had last time. A few more are not worth the saved caches, which serve only one number.
    int usualLayers = 0;
};

/// The part of a model that a GPU has: its last layers, and the output.
struct GpuShare {
    GpuInfo gpu;
    int layers = 0;
    bool leavesExperts = false;
    std::uint64_t weightBytes = 0;
};

/// What a GPU has been given to do.
struct GpuTraffic {
    std::uint64_t submissions = 0;
    std::uint64_t dispatches = 0;
    std::uint64_t sentBytes = 0;
    std::uint64_t receivedBytes = 0;
};

/// A GPU cannot run the model, has stopped answering or has run out of memory. All that it held is gone.
class DeviceLost : public Error {
public:
    using Error::Error;
};

/// It may have room another time.
class GpuFull : public DeviceLost {
public:
    using DeviceLost::DeviceLost;
};

} // namespace parlor
