#pragma once

#include "app/scheduler/device_choice.h"
#include "engine/session/memory_plan.h"

#include <map>

/// How a model is to be run, and what came of loading it. These are plain values, which may cross between threads.
namespace parlor::app {

/// 0 is defaultThreads().
struct Threads {
    int reading = 0;
    int writing = 0;

    bool operator==(const Threads&) const = default;
};

/// What cannot change without a new cache, or without loading again.
struct ModelSetup {
    Compute compute = Compute::Auto;
    int context = 0;                  ///< 0 is the model's default.
    std::filesystem::path draft = {}; ///< A draft model.
    CacheType cache = CacheType::F16;
    std::vector<std::string> hosts = {};
    Quantization quantize = Quantization::None;
    int batch = 0; ///< This and `sinks` are as in SessionOptions.
    std::optional<int> sinks = {};
    /// A command line is obeyed or refused. Stored settings are not strict, since they must never keep a model from
    /// loading: the context is cut to the trained one, and a context or draft model that cannot be had is left out.
    bool isStrict = false;
    bool lockWeights = false;
    bool guesses = true; ///< This and `findDraft` are as in LoadOptions.
    DraftFinder findDraft = nullptr;
    std::filesystem::path projector = {}; ///< As ModelFile takes it, for when the model is opened again.
    DeviceWish device = {};

    int allowedContext(int wanted, const ModelInfo& model) const {
        return isStrict ? wanted : std::min(wanted, model.trainedContext);
    }

    bool operator==(const ModelSetup&) const = default;
};

/// For the library models that the API's requests name.
struct GuestSetup {
    ModelSetup setup = {};
    std::map<std::filesystem::path, int> contexts = {}; ///< For these models, in place of the setup's.

    ModelSetup setupFor(const ModelInfo& model) const {
        ModelSetup own = setup;
        if (const auto context = contexts.find(model.path); context != contexts.end())
            own.context = context->second;
        return own;
    }
};

struct LoadProgress {
    bool restoring = false; ///< The new model failed, and the one that made room for it is coming back.
    double fraction = 0;
};

struct LoadedModel {
    ModelInfo info;
    ModelSetup setup; ///< As it was asked for.
    std::string computeDescription;
    int capacity = 0;
    std::string draftProblem = {};         ///< Why it runs without the draft model that was asked for.
    std::optional<MemoryPlan> memory = {}; ///< Set as it loads.
    std::vector<HostShare> hosts = {};
    std::optional<GpuShare> gpu = {};
    DeviceFindings deviceFindings = {};

    bool usesCpu() const { return !gpu || gpu->leavesExperts || gpu->layers < info.layers; }
};

/// What other threads may know of the models.
struct Roster {
    std::optional<LoadedModel> main;
    bool isAwake = false;
    std::optional<LoadedModel> guest;
    GuestSetup guests;
};

} // namespace parlor::app
