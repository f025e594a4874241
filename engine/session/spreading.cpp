#include "engine/base/fail.h"
#include "engine/base/paths.h"
#include "engine/cluster/remote_stage.h"
#include "engine/model/loading/build_model.h"
#include "engine/session/internals.h"

#include <spdlog/spdlog.h>

namespace parlor {
namespace {

/// The other hosts may lack the folder that a ".." leaves.
std::filesystem::path withoutDetours(const std::filesystem::path& path) {
    std::error_code missing;
    return equivalent(path, path.lexically_normal(), missing) ? path.lexically_normal() : path;
}

} // namespace

void Engine::State::spread(const LoadOptions& options) {
    WeightCensus census;
    const Model mapped = buildModel(contents.checkpoint, contents.spec, census);
    cluster::Weights sizes{.layers = bytesOfLayers(contents.checkpoint, contents.spec)};
    for (const Matrix& part : mapped.output.parts)
        sizes.output += storedBytes(part);
    for (std::size_t index = 0; index < contents.spec.layers.size(); ++index)
        sizes.cacheOwners.push_back(contents.spec.layers[index].cacheOwner.value_or(index));

    const bool quantizes = options.quantize == Quantization::Q8_0;
    sizes.shrinkage = static_cast<double>(memoryPlan().engine().weights) / static_cast<double>(contents.bulk.bytes);
    // One machine would read its embeddings from the quantised output matrix, and not as they are stored.
    if (quantizes && contents.spec.tiedOutput && !isQuantized(mapped.embedding.type))
        sizes.tied = mapped.layerEmbeddings ? cluster::Weights::Tied::EveryRank : cluster::Weights::Tied::FirstLayer;

    const cluster::Load load{.model = toUtf8(withoutDetours(info.path)),
                             .compute = static_cast<int>(options.compute),
                             .quantize = quantizes,
                             .threads = options.threads};
    cluster = std::make_shared<cluster::Cluster>(options.hosts, sizes, load, options.onProgress, options.stop);
    model.append(std::make_unique<cluster::RemoteStage>(*cluster));

    // A draft model's cache stays on this computer.
    info.defaultContext =
        std::max(info.defaultContext, MemoryPlan(file, {.guesses = false}).contextWithin(roomForCaches() / 2));
    for (const cluster::Share& share : cluster->shares()) {
        spdlog::info("{} holds {} layers from layer {}: {} of its free {}", share.host, share.layers.size(),
                     share.layers.begin, describeBytes(share.weightBytes), describeBytes(share.freeBytes));
        if (!share.fits)
            info.notices.push_back(fmt::format(
                "{} has {} of memory free for {} of the model, so it reads that from the disk as it runs and will be "
                "slow. Add a host, or choose a smaller model.",
                share.host, describeBytes(share.freeBytes), describeBytes(share.weightBytes)));
        if (share.weightBytes == 0)
            info.notices.push_back(fmt::format("The model cannot be cut finely enough to give {} a part.", share.host));
    }
}

std::uint64_t Engine::State::roomForCaches() const {
    return cluster ? cluster->roomForCache() : freeMemory() + gpuCacheRoom;
}

std::vector<HostShare> Engine::hosts() const {
    std::vector<HostShare> hosts;
    if (!state_->cluster)
        return hosts;
    state_->cluster->check();
    for (const cluster::Share& share : state_->cluster->shares())
        hosts.push_back({share.host, static_cast<int>(share.layers.begin), static_cast<int>(share.layers.size()),
                         share.weightBytes, share.freeBytes});
    return hosts;
}

} // namespace parlor
