#include "engine/base/fail.h"
#include "engine/drafting/drafter.h"
#include "engine/session/internals.h"
#include "engine/session/placement.h"
#include "engine/stages/device_stage.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace parlor {
namespace {

/// The tables of embeddings that no store holds, as far as they fit in `room`.
std::vector<MemoryLock::Part> mappedTablesOf(const Model& model, std::uint64_t room) {
    std::vector<MemoryLock::Part> parts;
    const bool isOutput = model.spec.tiedOutput && !model.output.parts.empty();
    for (const Matrix& table :
         {isOutput ? Matrix() : model.embedding, model.layerEmbeddings ? model.layerEmbeddings->table : Matrix()}) {
        if (table.foreign == nullptr && storedBytes(table) <= room)
            room -= parts.emplace_back(table.data, storedBytes(table)).size();
    }
    return parts;
}

std::string noticeOf(const DeviceLost& lost) {
    return fmt::format("{} The model runs on the CPU instead.", lost.what());
}

/// One fraction for several stores, each of which reports its own.
class SharedProgress {
public:
    SharedProgress(std::function<void(double)> report, std::uint64_t allBytes)
        : report_(std::move(report)), allBytes_(static_cast<double>(allBytes)) {}

    WeightStore::Options with(WeightStore::Options options, std::uint64_t bytes) const {
        if (report_)
            options.onProgress = [*this, share = static_cast<double>(bytes) / allBytes_,
                                  last = 0.0](double own) mutable {
                *done_ += share * (own - std::exchange(last, own));
                report_(std::min(*done_, 1.0));
            };
        return options;
    }

private:
    std::function<void(double)> report_;
    double allBytes_;
    std::shared_ptr<double> done_ = std::make_shared<double>(0);
};

} // namespace

void Engine::State::load(const LoadOptions& options) {
    if (options.gpu && !options.hosts.empty())
        fail("A model that is spread over hosts cannot use a GPU.");
    if (!options.gpu) {
        loadOnCpu(options);
        return;
    }
    isGpuRequired = options.gpu->isRequired;
    try {
        loadOnGpu(options, *options.gpu);
    } catch (const DeviceLost& lost) {
        if (isGpuRequired)
            throw;
        unload();
        info.notices.push_back(noticeOf(lost));
        loadOnCpu(options);
    }
}

void Engine::State::leaveGpu(const DeviceLost& lost) {
    const std::string notice = noticeOf(lost);
    const bool wasLocked = weightsLock.has_value();
    spdlog::warn("{}", notice);
    for (Tenant* tenant : tenants)
        tenant->moveOut();
    unload();
    try {
        loadOnCpu({});
        if (wasLocked)
            lockWeights();
    } catch (const std::exception&) {
        unload();
        failure = std::current_exception();
    }
    info.notices.push_back(notice);
    for (Tenant* tenant : tenants)
        tenant->moveIn(notice);
}

void Engine::State::lockWeights() try {
    if (cluster)
        fail("That is not done on hosts.");
    if (info.runsFromDisk)
        fail("Too little is free.");
    weightsLock.emplace(heldMemory);
} catch (const Error& error) {
    info.notices.push_back(fmt::format("The model is not locked in memory. {}", error.what()));
}

void Engine::State::loadOnCpu(const LoadOptions& options) {
    if (options.hosts.empty()) {
        const WeightStore::Options storing = planStoring(memoryPlan().engine(), options);
        WeightStore& store = addStore(cpu, storing, contents.bulk.bytes);
        addLastStage(cpu, buildModel(contents.checkpoint, contents.spec, store), storing);
        if (contents.tower && !sight)
            sight.emplace(*contents.tower, contents.checkpoint, contents.spec.width, cpu);
        return;
    }
    spread(options);
    addLastStage(cpu, Model(), planStoring({.draft = memoryPlan().engine().draft}, options));
    if (contents.tower) {
        info.eyesight.reset();
        info.blindness = fmt::format("{} cannot see pictures while it is spread over hosts.", info.name);
    }
}

void Engine::State::loadOnGpu(const LoadOptions& options, const GpuChoice& choice) {
    const Checkpoint& checkpoint = contents.checkpoint;
    const ModelSpec& spec = contents.spec;
    const bool hasOwnMemory = choice.gpu.kind == GpuInfo::Kind::Discrete;
    if (!choice.gpu.problem.empty())
        throw DeviceLost(fmt::format("{} cannot be used. {}", choice.gpu.name, choice.gpu.problem));
    // What it holds cannot be paged out, and would leave the rest of the model no room.
    if (!hasOwnMemory && !memoryPlan().engine().fitsIn(freeMemory()))
        throw DeviceLost(choice.gpu.name + " shares the computer's memory, which is too small for the model.");
    gpu = openGpu(choice.gpu, choice.isExact);
    const Placement placement = place(footprintOnGpu(options), choice);

    std::uint64_t cpuBytes = 0;
    const auto inFile = measureLayers(checkpoint, spec, [](const Matrix& matrix) { return storedBytes(matrix); });
    for (std::size_t layer = 0; layer < inFile.size(); ++layer)
        if (layer < placement.first || placement.leavesExperts)
            cpuBytes += inFile[layer].experts + (layer < placement.first ? inFile[layer].own : 0);
    const std::uint64_t gpuBytes = contents.bulk.bytes - std::min(contents.bulk.bytes, cpuBytes);
    const double cpuShare = static_cast<double>(cpuBytes) / static_cast<double>(contents.bulk.bytes);
    const WeightStore::Options storing = planStoring(
        {.weights = static_cast<std::uint64_t>(cpuShare * static_cast<double>(memoryPlan().engine().weights))},
        options);
    const SharedProgress progress(options.onProgress, contents.bulk.bytes);
    WeightStore& onCpu = addStore(cpu, progress.with(storing, cpuBytes), cpuBytes);
    WeightStore& onGpu = addStore(*gpu, progress.with(storing, gpuBytes), gpuBytes);

    // The GPU's part comes first, since only that may fail.
    const ExpertHome experts = placement.leavesExperts ? ExpertHome{&onCpu, &cpu} : ExpertHome();
    Model last = buildPart(checkpoint, spec, onGpu, {placement.first, spec.layers.size()}, true, experts);
    if (placement.first > 0)
        addStage(model, cpu, checkpoint, buildPart(checkpoint, spec, onCpu, {0, placement.first}, false));
    addLastStage(*gpu, std::move(last), storing);
    gpu->finish();
    if (contents.tower)
        sight.emplace(*contents.tower, checkpoint, spec.width, placement.hasTower ? static_cast<Device&>(*gpu) : cpu);
    gpuShare = {choice.gpu, static_cast<int>(spec.layers.size() - placement.first), placement.leavesExperts,
                placement.weightBytes};
    gpuCacheRoom = hasOwnMemory ? placement.spareBytes : 0;
}

Footprint Engine::State::footprintOnGpu(const LoadOptions& options) const {
    const auto sizeOf = [&](const Matrix& matrix) { return gpu->bytesFor(matrix, quantize == Quantization::Q8_0); };
    const CacheOptions cache =
        contents.caches.optionsFor(options.context > 0 ? options.context : info.defaultContext, 0, options.cache);
    Footprint footprint = footprintOf(contents.checkpoint, contents.spec, cache, sizeOf);
    footprint.tower = info.eyesight ? info.eyesight->bytes() : 0;
    if (draftPlan)
        footprint.output +=
            draftPlan->loadedBytes + cacheBytes(draftPlan->spec.cacheShapes(), Drafter::cacheBeside(cache));
    if (draftPlan && draftPlan->spec.readsMainCaches())
        for (const LayerSpec& layer : draftPlan->spec.layers)
            footprint.firstReadByDrafter = std::min(footprint.firstReadByDrafter, layer.cacheOwner.value_or(SIZE_MAX));
    return footprint;
}

WeightStore::Options Engine::State::planStoring(const MemoryNeed& need, const LoadOptions& options) {
    const std::uint64_t available = freeMemory();
    const bool wasSaid = std::exchange(info.runsFromDisk, !need.fitsIn(available));
    if (info.runsFromDisk && !wasSaid)
        info.notices.push_back(
            fmt::format("The model needs {} and only {} of memory is free, so it is read from the disk as it runs and "
                        "will be slow. A smaller model or quantisation would be much faster.",
                        describeBytes(need.withHeadroom()), describeBytes(available)));
    spareMemory = available - std::min(available, memoryPlan().whole(0).withHeadroom());
    return {.quantize = quantize == Quantization::Q8_0,
            .leaveMapped = info.runsFromDisk,
            .onProgress = options.onProgress,
            .stop = options.stop,
            .onHeld = [this](MemoryLock::Part part) { heldMemory.push_back(part); }};
}

WeightStore& Engine::State::addStore(Device& device, WeightStore::Options options, std::uint64_t fileBytes) {
    options.fileBytes = fileBytes;
    return *weights.emplace_back(device.makeWeightStore(std::move(options)));
}

void Engine::State::addStage(Pipeline& pipeline, Device& device, const Checkpoint& checkpoint, Model part) {
    if (!part.spec.follows)
        std::ranges::copy(mappedTablesOf(part, spareMemory), std::back_inserter(heldMemory));
    pipeline.append(std::make_unique<DeviceStage>(device, checkpoint, std::move(part)));
}

void Engine::State::addLastStage(Device& device, Model part, WeightStore::Options storing) {
    if (draftPlan) {
        const ModelSpec& spec = draftPlan->spec;
        const Checkpoint& checkpoint = draftPlan->file->checkpoint;
        storing.quantize = draftPlan->quantize == Quantization::Q8_0;
        storing.onProgress = nullptr;
        WeightStore& store = addStore(device, storing, draftPlan->fileBytes);
        Model network = spec.follows ? buildHead(checkpoint, spec, store) : buildModel(checkpoint, spec, store);
        if (spec.follows)
            lendToHead(part, network);
        addStage(draft.emplace(spec), device, checkpoint, std::move(network));
        info.drafter = draftPlan->file->info.name;
    }
    if (!cluster)
        addStage(model, device, contents.checkpoint, std::move(part));
}

void Engine::State::unload() {
    if (sight)
        sight->moveTo(cpu);
    draft.reset();
    model.clear();
    weightsLock.reset();
    heldMemory.clear();
    weights.clear();
    gpu.reset();
    gpuShare.reset();
    gpuCacheRoom = 0;
}

} // namespace parlor
