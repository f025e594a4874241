#pragma once

#include "engine/session/session.h"

/// What Parlor's own programs need to fit a model to a machine. It may change in any release.
namespace parlor {

/// Where some of the engine's time went. The names are for people, and may change.
struct OperationTime {
    std::string name;
    double seconds = 0;
    double aloneSeconds = 0;   ///< The part that ran on one thread.
    double waitingSeconds = 0; ///< What a thread spent, on average, waiting for the others during the rest.
};

/// Work to be timed, apart from any session.
struct Trial {
    int threads = 1;
    int tokens = 1; ///< In one batch of a prompt; 1 is decoding.
    int depth = 0;  ///< Tokens before them.
};

/// Forward calls on random tokens, without sampling or speculation.
struct Workload {
    SessionOptions session = {}; ///< Of each sequence.
    int sequences = 1;           ///< They share each call.
    int depth = 0;               ///< The tokens that each has read before the clock starts.
    int steps = 1;
    int tokens = 1; ///< Of each sequence in a step. A prompt that exceeds a batch takes several calls.
    /// Every token gets logits, as when a draft is checked. Otherwise, a step's last token does.
    bool isDraft = false;
};

class Stopwatch {
public:
    explicit Stopwatch(Engine& engine) : engine_(*engine.state_) {}

    /// In seconds; empty if it was stopped. The layers must run in this process.
    std::optional<double> time(const Trial& trial, const std::stop_token& stop = {});

    /// The seconds that each of several runs takes.
    std::vector<double> time(const Workload& workload, int runs);

    /// Says where one run's time goes, longest first. The layers must run in this process.
    std::vector<OperationTime> profile(const Workload& workload);

    /// What one run gives the GPU to do. It is all 0 without one.
    GpuTraffic traffic(const Workload& workload);

private:
    Engine::State& engine_;
};

/// Tokens a second.
struct DeviceSpeeds {
    double reading = 0;
    double writing = 0;
};

/// Foretells a model's speed on a device from a few of its layers, in a second or two. It throws Cancelled on request.
class DeviceTrial {
public:
    /// Of the options, the back end, the threads, the quantisation, the session and the stop token count.
    DeviceTrial(ModelFile file, LoadOptions options);

    DeviceSpeeds onCpu() const;
    /// Throws DeviceLost if it fails, or if its results are not the CPU's.
    DeviceSpeeds onGpu(const GpuInfo& gpu) const;
    /// From those two, with the part of the model that the GPU has room for now. Throws DeviceLost if that is none.
    DeviceSpeeds whenShared(const GpuChoice& choice, DeviceSpeeds cpu, DeviceSpeeds gpu) const;

private:
    class Sample;

    ModelFile file_;
    LoadOptions options_;
    std::size_t layers_ = 0;
    std::uint64_t fileBytes_ = 0;
    DeviceSpeeds shares_; ///< Of the whole model's time, that those layers take.
};

/// The numbers of threads that are worth a Trial on this machine, rising.
std::vector<int> threadChoices();

/// Roughly how many bytes of weights decoding would go through in a second, with no model at hand. It times the memory,
/// in a few tenths of a second. 0 if the CPU has no tuned kernels, which then set the pace, or if memory is short.
double estimateDecodingSpeed();

} // namespace parlor
