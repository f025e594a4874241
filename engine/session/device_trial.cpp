#include "engine/model/loading/build_model.h"
#include "engine/session/back_ends.h"
#include "engine/session/internals.h"
#include "engine/session/placement.h"
#include "engine/session/tuning.h"
#include "engine/stages/device_stage.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

namespace parlor {
namespace {

/// More than a laptop's caches hold, so that decoding waits for the memory as the whole model would.
constexpr std::uint64_t sampleBytes = 150'000'000;
constexpr std::size_t sampleBatch = 128;
/// A prompt, a draft and single tokens, which have shaders of their own.
constexpr std::array<std::size_t, 5> checkedBatches{16, 3, 1, 1, 1};

std::vector<std::unique_ptr<CacheStore>> onlyStore(std::unique_ptr<CacheStore> store) {
    std::vector<std::unique_ptr<CacheStore>> stores;
    stores.push_back(std::move(store));
    return stores;
}

/// Rounding may send a row to another expert, but a fault spoils most of a batch's, or every single token's.
bool mostRowsAgree(std::span<const float> actual, std::span<const float> expected, std::size_t width) {
    constexpr double tolerance = 0.01;
    std::size_t agreeing = 0;
    for (std::size_t first = 0; first < expected.size(); first += width) {
        double error = 0;
        double size = 0;
        for (std::size_t index = first; index < first + width; ++index) {
            error += std::pow(actual[index] - expected[index], 2);
            size += std::pow(expected[index], 2);
        }
        agreeing += error <= tolerance * tolerance * size ? 1 : 0;
    }
    return 3 * agreeing >= 2 * expected.size() / width;
}

} // namespace

/// The layers on one device, which read the same random tokens as any other sample's.
class DeviceTrial::Sample {
public:
    Sample(const DeviceTrial& trial, Device& device, bool leavesMapped = false, Device* ofExperts = nullptr)
        : trial_(trial), model_(*trial.file_.contents_),
          weights_(device.makeWeightStore({.fileBytes = trial.fileBytes_,
                                           .quantize = trial.options_.quantize == Quantization::Q8_0,
                                           .leaveMapped = leavesMapped,
                                           .stop = trial.options_.stop})),
          experts_(ofExperts != nullptr
                       ? ofExperts->makeWeightStore({.fileBytes = trial.fileBytes_, .stop = trial.options_.stop})
                       : nullptr),
          stage_(device, model_.checkpoint,
                 buildPart(model_.checkpoint, model_.spec, *weights_, {0, trial.layers_}, false,
                           {experts_.get(), ofExperts})),
          cache_(model_.caches.layers, cacheOptions, onlyStore(stage_.makeCaches(cacheOptions))) {}

    /// The rows of the prompt, of the draft, and of the single tokens.
    std::array<std::vector<float>, 3> results() {
        std::array<std::vector<float>, 3> rows;
        for (std::size_t index = 0; index < checkedBatches.size(); ++index)
            std::ranges::copy(run(checkedBatches[index]), std::back_inserter(rows[std::min(index, rows.size() - 1)]));
        return rows;
    }

    DeviceSpeeds speeds() {
        return {trial_.shares_.reading * sampleBatch / leastSeconds(sampleBatch, 3),
                trial_.shares_.writing / leastSeconds(1, 10)};
    }

private:
    static constexpr CacheOptions cacheOptions{5 * sampleBatch, sampleBatch, WeightType::F16};

    std::vector<float> run(std::size_t count) {
        std::vector<Token> tokens(count);
        std::ranges::generate(tokens, [&] { return static_cast<Token>(random_() % model_.spec.vocabulary); });
        const StagedSegment segment{
            &cache_.store(0), tokens, cache_.stage(count).begin, cacheOptions.capacity, count, false, false};
        std::vector<float> rows;
        if (!stage_.run({.segments = {&segment, 1}, .threads = trial_.options_.threads}, rows, trial_.options_.stop))
            throw Cancelled();
        cache_.commit(count);
        return rows;
    }

    /// The first run compiles shaders and wakes the device, and whatever else the machine does can only slow one down.
    double leastSeconds(std::size_t tokens, int runs) {
        constexpr double mostSeconds = 2;
        run(tokens);
        const auto first = std::chrono::steady_clock::now();
        double least = HUGE_VAL;
        for (int index = 0; index < runs && secondsSince(first) < mostSeconds; ++index) {
            const auto started = std::chrono::steady_clock::now();
            run(tokens);
            least = std::min(least, secondsSince(started));
        }
        return least;
    }

    const DeviceTrial& trial_;
    const ModelFile::Contents& model_;
    std::unique_ptr<WeightStore> weights_;
    std::unique_ptr<WeightStore> experts_;
    DeviceStage stage_;
    Cache cache_;
    std::minstd_rand random_;
};

DeviceTrial::DeviceTrial(ModelFile file, LoadOptions options) : file_(std::move(file)), options_(std::move(options)) {
    const ModelFile::Contents& model = *file_.contents_;
    const std::vector<std::uint64_t> bytes = bytesOfLayers(model.checkpoint, model.spec);
    // Every kind of layer is among them.
    std::set<std::pair<std::size_t, bool>> kinds;
    for (std::size_t index = 0; index < bytes.size(); ++index)
        if (kinds.emplace(model.spec.layers[index].mixer.index(), model.spec.layers[index].experts.has_value()).second)
            layers_ = index + 1;
    fileBytes_ = std::accumulate(bytes.data(), bytes.data() + layers_, std::uint64_t{0});
    while (layers_ < bytes.size() && fileBytes_ < sampleBytes)
        fileBytes_ += bytes[layers_++];

    // Of a prompt, only the last token goes through the output.
    shares_.reading = static_cast<double>(fileBytes_) / std::accumulate(bytes.begin(), bytes.end(), 0.0);
    shares_.writing =
        shares_.reading * (1 - static_cast<double>(model.bulk.output) / static_cast<double>(model.bulk.active));
}

DeviceSpeeds DeviceTrial::onCpu() const {
    CpuDevice cpu(kernelsFor(options_.compute), options_.threads, defaultThreads());
    return Sample(*this, cpu).speeds();
}

DeviceSpeeds DeviceTrial::onGpu(const GpuInfo& gpu) const {
    // Neither rounds its activations, so the bound can be tight. A GPU checks its rounding shaders itself.
    CpuDevice reference(blasKernels(), options_.threads, defaultThreads());
    const auto expected = Sample(*this, reference, options_.quantize == Quantization::None).results();
    const bool isCramped = !MemoryNeed{.weights = fileBytes_}.fitsIn(gpu.freeBytes);
    const auto actual = Sample(*this, *openGpu(gpu, true), false, isCramped ? &reference : nullptr).results();
    for (std::size_t index = 0; index < expected.size(); ++index)
        if (!mostRowsAgree(actual[index], expected[index], file_.contents_->spec.width))
            throw DeviceLost(gpu.name + " gives other results than the CPU.");
    CpuDevice cpu(kernelsFor(options_.compute), options_.threads, defaultThreads());
    return Sample(*this, *openGpu(gpu, false), false, isCramped ? &cpu : nullptr).speeds();
}

DeviceSpeeds DeviceTrial::whenShared(const GpuChoice& choice, DeviceSpeeds cpu, DeviceSpeeds gpu) const {
    const ModelFile::Contents& model = *file_.contents_;
    const double shrinkage =
        static_cast<double>(model.bulk.after(options_.quantize).bytes) / static_cast<double>(model.bulk.bytes);
    const int context = options_.context > 0 ? options_.context : model.info.defaultContext;
    const Footprint footprint = footprintOf(
        model.checkpoint, model.spec, model.caches.optionsFor(context, 0, options_.cache), [&](const Matrix& matrix) {
            return static_cast<std::uint64_t>(shrinkage * static_cast<double>(storedBytes(matrix)));
        });
    const Placement placement = place(footprint, choice);

    // Time goes with the bytes that a token reads.
    double all = 0;
    double onCpu = 0;
    for (std::size_t index = 0; index < footprint.layers.size(); ++index) {
        const RouterSpec router =
            model.spec.layers[index].experts.value_or(ExpertsSpec{.router = {.experts = 1}}).router;
        const auto own = static_cast<double>(footprint.layers[index].own);
        const double experts =
            static_cast<double>(footprint.layers[index].experts * router.chosen) / static_cast<double>(router.experts);
        all += own + experts;
        onCpu += index < placement.first ? own + experts : placement.leavesExperts ? experts : 0;
    }
    const auto blend = [](double share, double ofCpu, double ofGpu) {
        return 1 / (share / ofCpu + (1 - share) / ofGpu);
    };
    return {blend(onCpu / all, cpu.reading, gpu.reading),
            blend(onCpu / (all + static_cast<double>(footprint.output)), cpu.writing, gpu.writing)};
}

} // namespace parlor
