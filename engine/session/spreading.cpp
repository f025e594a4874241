#include "engine/base/fail.h"
#include "engine/model/loading/build_model.h"
#include "engine/session/internals.h"
#include "engine/session/tuning.h"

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
    model = buildModel(contents.checkpoint, contents.mapped.spec,
                       [](const Matrix& matrix, const MappedFile&) { return matrix; });
    cluster::Weights weights{.layers = bytesOfLayers(contents.checkpoint, model.spec)};
    for (const Matrix& part : model.output.parts)
        weights.output += storedBytes(part);
    for (std::size_t index = 0; index < model.spec.layers.size(); ++index)
        weights.cacheOwners.push_back(model.spec.layers[index].cacheOwner.value_or(index));
    weights.headroom = memoryHeadroom;

    const bool quantizes = options.quantize == Quantization::Q8_0;
    if (quantizes)
        weights.shrinkage = std::min(1.0, static_cast<double>(rowBytes(WeightType::Q8_0, info.parameters)) /
                                              static_cast<double>(contents.matrixBytes));
    // One machine would read its embeddings from the quantised output matrix, and not as they are stored.
    if (quantizes && model.spec.tiedOutput && !isQuantized(model.embedding.type))
        weights.tied = model.layerEmbeddings ? cluster::Weights::Tied::EveryRank : cluster::Weights::Tied::FirstLayer;

    const cluster::Load load{.model = withoutDetours(info.path),
                             .compute = static_cast<int>(options.compute),
                             .quantize = quantizes,
                             .threads = options.threads};
    cluster = withHosts([&] {
        return std::make_unique<cluster::Cluster>(options.hosts, weights, load, options.onProgress, options.stop);
    });

    info.defaultContext = std::max(info.defaultContext, contents.spreadContext(cluster->roomForCache()));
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

void Engine::State::refuseIfSpread(const char* action) const {
    if (cluster)
        fail("A model that is spread over hosts cannot be {}.", action);
}

std::vector<HostShare> Engine::hosts() const {
    std::vector<HostShare> hosts;
    if (!state_->cluster)
        return hosts;
    withHosts([&] { state_->cluster->check(); });
    for (const cluster::Share& share : state_->cluster->shares())
        hosts.push_back({share.host, static_cast<int>(share.layers.begin), static_cast<int>(share.layers.size()),
                         share.weightBytes, share.freeBytes});
    return hosts;
}

} // namespace parlor
