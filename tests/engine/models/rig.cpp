#include "tests/engine/models/rig.h"

#include "engine/cpu/cpu_device.h"
#include "engine/model/families/families.h"
#include "engine/model/loading/build_model.h"
#include "engine/session/back_ends.h"
#include "engine/stages/device_stage.h"

namespace parlor::test {
namespace {

/// Notes each row's choice of experts or, where a choice has been noted, keeps to that.
class RoutingDevice final : public CpuDevice {
public:
    /// For each layer that has experts, and each position.
    using Choices = std::map<std::size_t, std::vector<Row>>;

    RoutingDevice(const Kernels& kernels, int threads, Choices& noted)
        : CpuDevice(kernels, threads, threads), noted_(noted) {}

    Tensor route(const Router& router, const Tensor& logits) override {
        const Tensor choices = CpuDevice::route(router, logits);
        auto& [layer, position] = progress_.try_emplace(&router, progress_.size(), 0).first->second;
        std::vector<Row>& noted = noted_[layer];
        for (std::size_t row = 0; row < choices.rows; ++row, ++position) {
            const std::span<float> own = rowsOf(choices)[row];
            if (position == noted.size())
                noted.emplace_back(own.begin(), own.end());
            else if (!std::is_permutation(own.data(), own.data() + router.spec.chosen, noted[position].data()))
                std::ranges::copy(noted[position], own.begin());
        }
        return choices;
    }

private:
    Choices& noted_;
    std::map<const Router*, std::pair<std::size_t, std::size_t>> progress_;
};

} // namespace

Rig::Rig(const std::filesystem::path& model, const std::vector<Device*>& devices, const Options& options)
    : checkpoint(openCheckpoint(model)), spec(readSpec(checkpoint)) {
    if (options.changeSpec)
        options.changeSpec(spec);
    // The layers that share a cache stay together, in the last stage.
    std::size_t divisible = spec.layers.size();
    for (const LayerSpec& layer : spec.layers)
        divisible = std::min(divisible, layer.cacheOwner.value_or(divisible));

    for (std::size_t index = 0; index < devices.size(); ++index) {
        const bool isLast = index + 1 == devices.size();
        const Interval layers{divisible * index / devices.size(),
                              isLast ? spec.layers.size() : divisible * (index + 1) / devices.size()};
        weights.push_back(devices[index]->makeWeightStore(
            {.fileBytes = 1'000'000, .quantize = options.quantize, .leaveMapped = options.leaveMapped}));
        pipeline.append(std::make_unique<DeviceStage>(*devices[index], checkpoint,
                                                      buildPart(checkpoint, spec, *weights.back(), layers, isLast)));
    }
}

std::vector<Row> Rig::logitsOf(const ReferenceRun& run, std::size_t batch, WeightType cacheType) {
    Cache cache = pipeline.makeCache({static_cast<std::size_t>(run.context), batch, cacheType});
    cache.setSinks(run.sinks);
    std::vector<float> logits(run.tokens.size() * spec.vocabulary);
    while (const std::size_t count = std::min(batch, run.tokens.size() - cache.length())) {
        const Segment segment{.cache = &cache,
                              .tokens = std::span(run.tokens).subspan(cache.length(), count),
                              .logits =
                                  std::span(logits).subspan(cache.length() * spec.vocabulary, count * spec.vocabulary),
                              .isLong = run.tokens.size() > spec.longestShortSequence()};
        pipeline.run({&segment, 1}, 0);
        cache.commit(count);
    }
    const std::vector<Row> all = rowsIn(logits);
    std::vector<Row> wanted;
    wanted.reserve(run.positions.size());
    for (const std::size_t position : run.positions)
        wanted.push_back(all.at(position));
    return wanted;
}

std::vector<Row> Rig::rowsIn(std::span<const float> logits) const {
    std::vector<Row> rows;
    for (; !logits.empty(); logits = logits.subspan(spec.vocabulary))
        rows.emplace_back(logits.data(), logits.data() + spec.vocabulary);
    return rows;
}

std::vector<Row> logitsWithExactRouting(const std::filesystem::path& model, const ReferenceRun& run, const Setup& setup,
                                        Quantization ofExact) {
    RoutingDevice::Choices choices;
    RoutingDevice exact(blasKernels(), 1, choices);
    Rig(model, {&exact}, {.quantize = ofExact == Quantization::Q8_0}).logitsOf(run);

    const std::map<CacheType, WeightType> types{
        {CacheType::F16, WeightType::F16}, {CacheType::F32, WeightType::F32}, {CacheType::Q8_0, WeightType::Q8_0}};
    RoutingDevice rounding(kernelsFor(setup.compute), setup.threads, choices);
    return Rig(model, {&rounding}, {.quantize = setup.quantize == Quantization::Q8_0})
        .logitsOf(run, setup.batch, types.at(setup.cache));
}

} // namespace parlor::test
