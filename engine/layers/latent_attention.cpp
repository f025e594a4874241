#include "engine/layers/latent_attention.h"

#include "engine/layers/attend.h"

#include <algorithm>

namespace parlor {
namespace {

/// Multiplies the start of each head's columns by that head's own matrix.
Rows multiplyEachHead(Workspace& workspace, const std::vector<Linear>& heads, const Rows& inputs) {
    const std::size_t tokens = inputs.tokens;
    const std::size_t rows = heads.front().rows();
    const Rows results = workspace.takeRows(tokens, heads.size() * rows);
    const Workspace::Scope scope(workspace, "products");
    const ProductInput rooms(workspace, workspace.pool().size() * tokens, {heads.data()}, tokens);
    workspace.pool().forEach(heads.size(), [&](std::size_t head, std::size_t worker) {
        const ProductInput input = rooms.slice({worker * tokens, (worker + 1) * tokens});
        input.write(inputs.columns(head * (inputs.width / heads.size()), heads[head].columns()), 0, 0);
        multiplyRows(workspace, worker, heads[head], {0, rows}, input, results.columns(head * rows, rows).overwrite());
    });
    return results;
}

class LatentQueries final : public Queries {
public:
    LatentQueries(const LatentAttentionSpec& spec, const MixerPass& pass, const Rows& projected, const Rows& absorbed)
        : spec_(spec), pass_(pass), projected_(projected), absorbed_(absorbed) {}

    void write(std::size_t position, std::size_t head, std::size_t rotatedTo, float* query) const override {
        const std::size_t token = position - (pass_.positions.end - projected_.tokens);
        const std::size_t width = spec_.latentRank + spec_.rotatedWidth;
        float* rotated = std::copy_n(absorbed_[token].data() + head * spec_.latentRank, spec_.latentRank, query);
        std::copy_n(projected_[token].data() + head * (spec_.plainWidth + spec_.rotatedWidth) + spec_.plainWidth,
                    spec_.rotatedWidth, rotated);
        pass_.rotations->rotate(rotatedTo, rotated);
        pass_.workspace.kernels.scale(query, width, spec_.scale, nullptr, query, false);
    }

private:
    const LatentAttentionSpec& spec_;
    const MixerPass& pass_;
    Rows projected_;
    Rows absorbed_;
};

} // namespace

std::unique_ptr<LayerCache> LatentAttention::makeCache(const CacheOptions& options) const {
    return std::make_unique<KeyValueCache>(cacheShape(), options);
}

std::size_t LatentAttention::cacheBytes(const CacheOptions& options) const {
    return KeyValueCache::bytesFor(cacheShape(), options);
}

void LatentAttention::run(const MixerPass& pass, const Source& source, const Outputs& outputs) const {
    Workspace& workspace = pass.workspace;
    const Workspace::Scope scope(workspace, "latent attention");
    const std::size_t cachedWidth = cacheShape().valueWidth;

    const Rows projected = multiply(workspace, input, source);
    remember(pass, projected.columns(projected.width - cachedWidth, cachedWidth));
    if (pass.outputTokens == 0)
        return;

    Rows queries = projected.columns(0, projected.width - cachedWidth).last(pass.outputTokens);
    if (queryUp && queryNorm)
        queries = multiply(workspace, *queryUp, Source{queries, &*queryNorm});
    const Rows absorbed = multiplyEachHead(workspace, queryToLatent, queries);
    const Rows latents = workspace.takeRows(pass.outputTokens, spec.heads * spec.latentRank);
    attend(workspace, static_cast<const KeyValueCache&>(pass.cache), LatentQueries(spec, pass, queries, absorbed),
           {pass.positions.end - pass.outputTokens, pass.positions.end},
           {.heads = spec.heads, .resultWidth = spec.latentRank}, latents);
    multiply(workspace, output, Source{multiplyEachHead(workspace, latentToValue, latents)}, outputs);
}

void LatentAttention::remember(const MixerPass& pass, const Rows& latents) const {
    Workspace& workspace = pass.workspace;
    const Workspace::Scope scope(workspace, "cache writes");
    auto& cache = static_cast<KeyValueCache&>(pass.cache);
    const Rows rooms = workspace.takeForWorkers(roomToStore(cache));
    workspace.forEachToken(latents.tokens, [&](std::size_t token, std::size_t worker) {
        const std::span<float> row = latents[token];
        latentNorm.apply(workspace.kernels, row.first(spec.latentRank), row.data());
        pass.rotations->rotate(pass.positions.begin + token, row.data() + spec.latentRank);
        storeInCache(workspace.kernels, cache, token, 0, nullptr, row.data(), rooms[worker].data());
    });
}

} // namespace parlor
