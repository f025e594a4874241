#pragma once

#include "engine/session/tuning.h"

#include <map>
#include <set>

namespace parlor::app {

/// What a trial of one model on one device has shown.
struct DeviceFinding {
    DeviceSpeeds speeds = {};
    std::string problem = {}; ///< Why it has no speeds.
    int usualLayers = 0;      ///< As in GpuChoice.
    std::int64_t time = 0;    ///< Of the trial, in milliseconds of the system's clock.
};

/// By a GPU's identity, or by `cpuIdentity`.
using DeviceFindings = std::map<std::string, DeviceFinding>;
inline constexpr const char* cpuIdentity = "CPU";

/// What is known of the devices, in a folder that the window and parlor-cli share. Without one, nothing is kept.
class DeviceRecords {
public:
    explicit DeviceRecords(std::filesystem::path folder) : folder_(std::move(folder)) {}

    DeviceFindings findingsFor(const std::string& model) const;
    void keep(const std::string& model, const DeviceFindings& findings) const;

    /// Has any crash inside a driver noted from now on.
    void watchDrivers() const;
    /// The identities of the GPUs whose drivers Parlor has died in, or `allGpus`.
    std::set<std::string> crashes() const;

    /// Forgets the crashes, and returns the DeviceWish::measuresSince that has every device tried again.
    std::int64_t startAfresh() const;
    static std::int64_t now();

private:
    std::filesystem::path folder_;
};

} // namespace parlor::app
