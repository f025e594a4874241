#pragma once

#include "app/scheduler/device_records.h"
#include "engine/base/system/drivers.h"

namespace parlor::app {

/// Where the user wants a model to run.
struct DeviceWish {
    enum class Kind { Cpu, Auto, Gpu };

    Kind kind = Kind::Cpu;
    /// Either names a GPU. With neither it is a discrete one, or else an integrated one, or else any.
    std::optional<int> index = {};
    std::string name = {};
    std::optional<int> layers = {}; ///< This and the next are as in GpuChoice.
    bool leavesExperts = false;
    std::filesystem::path records = {}; ///< The folder of the DeviceRecords.
    /// If set, every device is to have a finding from after this time, whichever is chosen.
    std::int64_t measuresSince = 0;

    bool operator==(const DeviceWish&) const = default;
};

struct DeviceDecision {
    std::optional<GpuChoice> gpu = {};
    DeviceFindings findings = {};
    std::vector<std::string> notices = {};
};

/// How the chooser learns about the machine. Tests give it another.
struct DeviceProbes {
    std::function<bool()> hasHardware = hasGpuHardware;
    std::function<std::vector<GpuInfo>()> list = listGpus;
    /// Null is the CPU.
    std::function<DeviceSpeeds(const DeviceTrial&, const GpuInfo*)> measure =
        [](const DeviceTrial& trial, const GpuInfo* gpu) { return gpu != nullptr ? trial.onGpu(*gpu) : trial.onCpu(); };
};

class DeviceChooser {
public:
    explicit DeviceChooser(DeviceWish wish, DeviceProbes probes = {})
        : wish_(std::move(wish)), probes_(std::move(probes)) {}

    /// One whose driver Parlor has died in has that as its problem.
    std::vector<GpuInfo> list() const;
    /// Whether that keeps all of them from being listed.
    bool hasListingCrashed() const { return records_.crashes().contains(allGpus); }

    /// It tries the model on the devices in question, unless that has been done. A strict wish for a GPU is obeyed
    /// untried, or refused with an Error.
    DeviceDecision decide(const ModelFile& file, const LoadOptions& options, bool isStrict) const;
    /// Of the CPU and every usable GPU.
    DeviceFindings measureAll(const ModelFile& file, const LoadOptions& options) const;
    /// For the next decision.
    void noteShare(const ModelFile& file, const LoadOptions& options, const GpuShare& share) const;

private:
    /// For the CPU and those GPUs, each with the part of the model that it would take. A new failure adds a notice.
    DeviceFindings measure(const ModelFile& file, const LoadOptions& options, std::span<const GpuInfo> gpus,
                           std::vector<std::string>& notices) const;
    GpuInfo findWished(std::vector<GpuInfo> gpus) const;
    GpuChoice choiceOf(const GpuInfo& gpu, const LoadOptions& options, int usualLayers = 0) const;
    void chooseFastest(const ModelFile& file, const LoadOptions& options, DeviceDecision& decision) const;

    DeviceWish wish_;
    DeviceProbes probes_;
    DeviceRecords records_{wish_.records};
};

} // namespace parlor::app
