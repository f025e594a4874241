#include "engine/base/fail.h"
#include "engine/decode/draft_model.h"
#include "engine/session/internals.h"

#include <algorithm>

namespace parlor {
namespace {

constexpr int denseBatch = 256;
constexpr int expertBatch = 512; ///< Each expert sees only a few of a batch's tokens, to spread its unpacking over.
constexpr int longestDefaultContext = 8192;
constexpr int shortestDefaultContext = 1024;
/// A ring's snapshot grows with each token after it, and should outlast a reply of this many.
constexpr std::size_t longReply = 2048;

std::uint64_t snapshotAllowance(const Model& model, CacheOptions options) {
    options.capacity = std::min(options.capacity, longReply);
    return std::max<std::uint64_t>(Sequence::cacheBytes(model, options),
                                   std::clamp<std::uint64_t>(installedMemory() / 64, 64'000'000, 256'000'000));
}

} // namespace

std::uint64_t ModelFile::cacheBytes(int context, CacheType type) const {
    return Sequence::cacheBytes(contents_->mapped, contents_->cacheOptions(context, 0, type));
}

MemoryNeed ModelFile::memoryNeed(int context, CacheType type, const ModelFile* draft) const {
    return contents_->memoryNeed(contents_->cacheOptions(context, 0, type), draft ? draft->contents_.get() : nullptr);
}

MemoryNeed ModelFile::Contents::memoryNeed(const CacheOptions& options, const Contents* draft) const {
    MemoryNeed need{.weights = matrixBytes, .cache = Sequence::cacheBytes(mapped, options)};
    need.snapshots = std::min<std::uint64_t>(options.snapshotBytes, Cache::maxSnapshots * need.cache);
    if (draft != nullptr)
        need.draft = draft->matrixBytes + Sequence::cacheBytes(draft->mapped, DraftModel::cacheBeside(options));
    return need;
}

/// By the installed memory and not by what is free, so that it is the same each time, and with another model loaded.
int ModelFile::Contents::defaultContext(const Contents* draft) const {
    const int longest = std::min(longestDefaultContext, info.trainedContext);
    const MemoryNeed need = memoryNeed(cacheOptions(longest, 0, CacheType::F16), draft);
    const std::uint64_t installed = installedMemory();
    const std::uint64_t left = installed - std::min(installed, need.weights + need.snapshots + need.draft);
    return contextWithin(left / 4, longest, CacheType::F16);
}

int ModelFile::Contents::spreadContext(std::uint64_t room) const {
    return contextWithin(room / 2, std::min(longestDefaultContext, info.trainedContext), CacheType::F16);
}

int ModelFile::Contents::contextWithin(std::uint64_t bytes, int longest, CacheType type) const {
    while (longest >= 2 * shortestDefaultContext &&
           Sequence::cacheBytes(mapped, cacheOptions(longest, 0, type)) > bytes)
        longest /= 2;
    return longest;
}

CacheOptions ModelFile::Contents::cacheOptions(int context, int batch, CacheType type) const {
    if (context < 1 || batch < 0)
        fail("A context of {} tokens with batches of {} is impossible.", context, batch);
    CacheOptions options{.capacity = static_cast<std::size_t>(context),
                         .batch = static_cast<std::size_t>(batch > 0                           ? batch
                                                           : mapped.spec.layers.back().experts ? expertBatch
                                                                                               : denseBatch),
                         .type = type == CacheType::Q8_0  ? WeightType::Q8_0
                                 : type == CacheType::F16 ? WeightType::F16
                                                          : WeightType::F32};
    options.snapshotBytes = snapshotAllowance(mapped, options);
    return options;
}

CacheOptions Engine::State::affordableCache(int context, int batch, CacheType type) const {
    const std::uint64_t available = cluster ? cluster->roomForCache() : freeMemory();
    if (context == 0)
        context = contents.contextWithin(available, info.defaultContext, type);
    CacheOptions cache = contents.cacheOptions(context, batch, type);
    cache.isHollow = cluster != nullptr;
    const std::uint64_t needed =
        Sequence::cacheBytes(model, cache) + (draft ? Sequence::cacheBytes(*draft, DraftModel::cacheBeside(cache)) : 0);
    if (needed > available)
        fail("A context of {} tokens needs {} for its cache, and only {} of memory is free. Choose a shorter context.",
             context, describeBytes(needed), describeBytes(available));
    return cache;
}

} // namespace parlor
