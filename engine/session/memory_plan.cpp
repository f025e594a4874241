#include "engine/session/memory_plan.h"

#include "engine/base/fail.h"
#include "engine/drafting/drafter.h"
#include "engine/session/internals.h"

#include <algorithm>

namespace parlor {
namespace {

constexpr int longestDefaultContext = 8192;
constexpr int shortestDefaultContext = 1024;

/// Halves `longest` until `bytesFor` it are at most `bytes`, but not to a length too short for a chat.
int halveToFit(int longest, std::uint64_t bytes, const auto& bytesFor) {
    while (longest >= 2 * shortestDefaultContext && bytesFor(longest) > bytes)
        longest /= 2;
    return longest;
}

} // namespace

Bulk Bulk::after(Quantization quantize) const {
    const std::uint64_t quantized = rowBytes(WeightType::Q8_0, weights);
    if (quantize == Quantization::None || quantized >= bytes)
        return *this;
    const auto shrunk = [&](std::uint64_t part) {
        return static_cast<std::uint64_t>(static_cast<double>(part) / static_cast<double>(bytes) *
                                          static_cast<double>(quantized));
    };
    return {weights, quantized, shrunk(active), shrunk(output)};
}

CacheOptions CacheSizes::optionsFor(int context, int batch, CacheType type) const {
    // A ring's snapshot grows with each token after it, and should outlast a reply of this many.
    constexpr std::size_t longReply = 2048;
    if (context < 1 || batch < 0)
        fail("A context of {} tokens with batches of {} is impossible.", context, batch);
    CacheOptions options{.capacity = static_cast<std::size_t>(context),
                         .batch = batch > 0 ? static_cast<std::size_t>(batch) : usualBatch,
                         .type = type == CacheType::Q8_0  ? WeightType::Q8_0
                                 : type == CacheType::F16 ? WeightType::F16
                                                          : WeightType::F32,
                         .longestWhole = longestWhole};
    options.snapshotBytes = std::max<std::uint64_t>(
        cacheBytes(layers, {std::min(options.capacity, longReply), options.batch, options.type}),
        std::clamp<std::uint64_t>(installedMemory() / 64, 64'000'000, 256'000'000));
    return options;
}

struct MemoryPlan::Sizes {
    MemoryNeed weights;
    CacheSizes caches;
    std::vector<CacheShape> draftCaches;
    int batch;
    CacheType type;
    int longestDefault;
    int defaultContext;

    MemoryNeed session(int context, int batchTokens, CacheType cacheType) const {
        const CacheOptions options = caches.optionsFor(context, batchTokens, cacheType);
        const std::uint64_t cache = cacheBytes(caches.layers, options);
        return {.cache = cache,
                .snapshots = std::min<std::uint64_t>(options.snapshotBytes, Cache::maxSnapshots * cache),
                .draft = cacheBytes(draftCaches, Drafter::cacheBeside(options))};
    }

    /// Without the snapshots, which are seldom all taken.
    std::uint64_t leastFor(int context) const {
        const MemoryNeed need = session(context, batch, type);
        return need.cache + need.draft;
    }

    /// The cache gets a quarter of what the rest leaves. The type and the batch play no part, so that changing them
    /// does not change the context.
    int chooseDefault() const {
        const auto usual = [&](int context) { return session(context, 0, CacheType::F16); };
        const MemoryNeed longest = usual(longestDefault);
        const std::uint64_t installed = installedMemory();
        const std::uint64_t left = installed - std::min(installed, weights.total() + longest.total() - longest.cache);
        return halveToFit(longestDefault, left / 4, [&](int context) { return usual(context).cache; });
    }
};

MemoryPlan::MemoryPlan(const ModelFile& file, const MemoryOptions& options) {
    const ModelFile::Contents& model = *file.contents_;
    const ModelFile::Contents* given = options.draft != nullptr ? options.draft->contents_.get() : nullptr;
    const auto draft = given != nullptr || options.guesses
                           ? planDraft(model, given, options.quantize, options.quantizeDraft)
                           : std::nullopt;
    Sizes sizes{
        .weights = {.weights = model.bulk.after(options.quantize).bytes, .draft = draft ? draft->loadedBytes : 0},
        .caches = model.caches,
        .draftCaches = draft ? draft->spec.cacheShapes() : std::vector<CacheShape>(),
        .batch = options.batch,
        .type = options.cache,
        .longestDefault = std::min(longestDefaultContext, model.info.trainedContext),
        .defaultContext = 0};
    sizes.defaultContext = sizes.chooseDefault();
    sizes_ = std::make_shared<const Sizes>(std::move(sizes));
}

MemoryNeed MemoryPlan::engine() const {
    return sizes_->weights;
}

MemoryNeed MemoryPlan::session(int context) const {
    return sizes_->session(context != 0 ? context : defaultContext(), sizes_->batch, sizes_->type);
}

MemoryNeed MemoryPlan::whole(int context) const {
    MemoryNeed need = session(context);
    need.weights = sizes_->weights.weights;
    need.draft += sizes_->weights.draft;
    return need;
}

int MemoryPlan::defaultContext() const {
    return sizes_->defaultContext;
}

int MemoryPlan::contextWithin(std::uint64_t bytes) const {
    return halveToFit(sizes_->longestDefault, bytes, [&](int context) { return sizes_->leastFor(context); });
}

void MemoryPlan::checkContext(int context, std::uint64_t freeBytes) const {
    if (const std::uint64_t needed = sizes_->leastFor(context); needed > freeBytes)
        fail("A context of {} tokens needs {} for its cache, and only {} of memory is free. Choose a shorter context.",
             context, describeBytes(needed), describeBytes(freeBytes));
}

} // namespace parlor
