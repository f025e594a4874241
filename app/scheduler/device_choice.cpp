#include "app/scheduler/device_choice.h"

#include "engine/base/fail.h"
#include "engine/session/memory_plan.h"

#include <spdlog/spdlog.h>
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace parlor::app {
namespace {

constexpr auto crashedProblem =
    "Parlor closed unexpectedly inside its driver, so it is off until the devices are measured again.";
/// A GPU must win by this much, since it is the desktop's too.
constexpr double clearlyFaster = 1.05;

/// A turn of a chat, where some messages bring a document or a tool's result.
double secondsForTurn(const DeviceFinding& found) {
    constexpr double readTokens = 500;
    constexpr double writtenTokens = 250;
    return found.problem.empty() ? readTokens / found.speeds.reading + writtenTokens / found.speeds.writing : HUGE_VAL;
}

/// A path need not be UTF-8, and JSON must be.
std::string keyOf(const ModelInfo& model, const LoadOptions& options) {
    const std::string text = fmt::format("{} {} {} {}", model.path, model.weightBytes,
                                         static_cast<int>(options.quantize), static_cast<int>(options.compute));
    return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

} // namespace

std::vector<GpuInfo> DeviceChooser::list() const {
    if (hasListingCrashed())
        return {};
    records_.watchDrivers();
    std::vector<GpuInfo> gpus = probes_.list();
    const std::set<std::string> crashes = records_.crashes();
    for (GpuInfo& gpu : gpus)
        if (crashes.contains(gpu.identity()))
            gpu.problem = crashedProblem;
    return gpus;
}

DeviceDecision DeviceChooser::decide(const ModelFile& file, const LoadOptions& options, bool isStrict) const {
    DeviceDecision decision;
    if (wish_.kind == DeviceWish::Kind::Gpu && isStrict && wish_.layers != 0) {
        records_.watchDrivers();
        decision.gpu = choiceOf(findWished(probes_.list()), options);
        decision.gpu->isRequired = true;
        return decision;
    }
    decision.findings = wish_.measuresSince > 0 && options.hosts.empty()
                            ? measureAll(file, options)
                            : records_.findingsFor(keyOf(file.info(), options));
    // Whoever names the CPU's back end wants the CPU.
    const bool isAuto = wish_.kind == DeviceWish::Kind::Auto;
    if (wish_.kind == DeviceWish::Kind::Cpu || !options.hosts.empty() || wish_.layers == 0 ||
        (isAuto && (options.compute != Compute::Auto || !probes_.hasHardware())))
        return decision;
    if (hasListingCrashed()) {
        decision.notices.push_back(fmt::format("Vulkan is not used. {}", crashedProblem));
    } else if (isAuto) {
        chooseFastest(file, options, decision);
    } else {
        try {
            const GpuInfo gpu = findWished(list());
            std::vector<std::string> unsaid;
            decision.findings = measure(file, options, {&gpu, 1}, unsaid);
            const DeviceFinding& found = decision.findings.at(gpu.identity());
            if (!found.problem.empty())
                throw DeviceLost(found.problem);
            decision.gpu = choiceOf(gpu, options, found.usualLayers);
        } catch (const DeviceLost& lost) {
            decision.notices.push_back(fmt::format("{} The model runs on the CPU instead.", lost.what()));
        }
    }
    return decision;
}

DeviceFindings DeviceChooser::measureAll(const ModelFile& file, const LoadOptions& options) const {
    std::vector<GpuInfo> usable = list();
    std::erase_if(usable, [](const GpuInfo& gpu) { return !gpu.problem.empty(); });
    std::vector<std::string> unsaid;
    return measure(file, options, usable, unsaid);
}

DeviceFindings DeviceChooser::measure(const ModelFile& file, const LoadOptions& options, std::span<const GpuInfo> gpus,
                                      std::vector<std::string>& notices) const {
    const std::string key = keyOf(file.info(), options);
    const DeviceTrial trial(file, options);
    DeviceFindings kept = records_.findingsFor(key);
    const auto tryOnce = [&](const std::string& identity, const GpuInfo* gpu) {
        if (kept.contains(identity) && kept[identity].time > wish_.measuresSince)
            return kept[identity];
        spdlog::info("Trying {} on {}", file.info().name, identity);
        DeviceFinding found;
        try {
            found.speeds = probes_.measure(trial, gpu);
        } catch (const GpuFull&) {
            throw;
        } catch (const DeviceLost& lost) {
            found.problem = lost.what();
            notices.push_back(found.problem + " It is not used for this model.");
        }
        found.time = std::max(DeviceRecords::now(), wish_.measuresSince + 1);
        kept[identity] = found;
        records_.keep(key, kept);
        return found;
    };
    DeviceFindings findings = kept;
    findings[cpuIdentity] = tryOnce(cpuIdentity, nullptr);
    for (const GpuInfo& gpu : gpus) {
        DeviceFinding& found = findings[gpu.identity()];
        try {
            found = tryOnce(gpu.identity(), &gpu);
            if (found.problem.empty())
                found.speeds = trial.whenShared(choiceOf(gpu, options, found.usualLayers), findings[cpuIdentity].speeds,
                                                found.speeds);
        } catch (const DeviceLost& forNow) {
            found = {.problem = forNow.what()};
        }
    }
    return findings;
}

void DeviceChooser::noteShare(const ModelFile& file, const LoadOptions& options, const GpuShare& share) const {
    const std::string key = keyOf(file.info(), options);
    DeviceFindings kept = records_.findingsFor(key);
    if (const auto found = kept.find(share.gpu.identity());
        found != kept.end() && std::exchange(found->second.usualLayers, share.layers) != share.layers)
        records_.keep(key, kept);
}

GpuInfo DeviceChooser::findWished(std::vector<GpuInfo> gpus) const {
    const std::size_t count = gpus.size();
    std::erase_if(gpus, [&](const GpuInfo& gpu) {
        return gpu.index != wish_.index.value_or(gpu.index) || (!wish_.name.empty() && gpu.name != wish_.name);
    });
    if (gpus.empty())
        throw DeviceLost(!wish_.name.empty() ? wish_.name + " is not there."
                         : count == 0
                             ? "There is no Vulkan device. It needs libvulkan1 and a driver for the GPU."
                             : fmt::format("There is no vulkan:{}. parlor-cli devices lists those that there are.",
                                           wish_.index.value_or(0)));
    const GpuInfo& best = *std::ranges::min_element(gpus, {}, [](const GpuInfo& gpu) {
        return std::tuple(!gpu.problem.empty(), gpu.kind != GpuInfo::Kind::Discrete,
                          gpu.kind == GpuInfo::Kind::Software);
    });
    if (!best.problem.empty())
        throw DeviceLost(fmt::format("{} cannot be used. {}", best.name, best.problem));
    return best;
}

GpuChoice DeviceChooser::choiceOf(const GpuInfo& gpu, const LoadOptions& options, int usualLayers) const {
    return {gpu, wish_.layers, wish_.leavesExperts, options.cache == CacheType::F32, false, usualLayers};
}

void DeviceChooser::chooseFastest(const ModelFile& file, const LoadOptions& options, DeviceDecision& decision) const {
    const bool fits = MemoryPlan(file, {.quantize = options.quantize, .guesses = false}).engine().fitsIn(freeMemory());
    std::vector<GpuInfo> gpus;
    for (const GpuInfo& gpu : list()) {
        if (gpu.kind == GpuInfo::Kind::Software)
            continue;
        if (gpu.problem == crashedProblem)
            decision.notices.push_back(fmt::format("{} is not used. {}", gpu.name, gpu.problem));
        if (gpu.problem.empty() && (fits || gpu.kind == GpuInfo::Kind::Discrete))
            gpus.push_back(gpu);
    }
    if (gpus.empty())
        return;
    decision.findings = measure(file, options, gpus, decision.notices);
    const auto secondsOn = [&](const GpuInfo& gpu) { return secondsForTurn(decision.findings.at(gpu.identity())); };
    const GpuInfo& fastest = *std::ranges::min_element(gpus, {}, secondsOn);
    if (secondsOn(fastest) * clearlyFaster < secondsForTurn(decision.findings.at(cpuIdentity)))
        decision.gpu = choiceOf(fastest, options, decision.findings.at(fastest.identity()).usualLayers);
}

} // namespace parlor::app
