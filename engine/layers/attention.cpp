#include "engine/layers/attention.h"

#include "engine/layers/attend.h"

#include <algorithm>

namespace parlor {
namespace {

/// Copies one head, through the norm if that is one for each head.
void takeHead(const Kernels& kernels, std::span<const float> head, const std::optional<Norm>& norm, float* to) {
    if (norm && norm->weights.size() == head.size())
        norm->apply(kernels, head, to);
    else
        std::ranges::copy(head, to);
}

void normAcrossHeads(Workspace& workspace, const std::optional<Norm>& norm, const Rows& rows, std::size_t headWidth) {
    if (norm && norm->weights.size() != headWidth)
        workspace.forEachToken(rows.tokens, [&](std::size_t token, std::size_t) {
            norm->apply(workspace.kernels, rows[token], rows[token].data());
        });
}

class ProjectedQueries final : public Queries {
public:
    ProjectedQueries(const Attention& attention, const MixerPass& pass, const Rows& rows)
        : attention_(attention), pass_(pass), rows_(rows) {}

    void write(std::size_t position, std::size_t head, std::size_t rotatedTo, float* query) const override {
        const AttentionSpec& spec = attention_.spec;
        const Rows heads = rows_.columns(head * (rows_.width / spec.heads), spec.headWidth);
        heads.prefetch(position - pass_.positions.begin + 2);
        const Kernels& kernels = pass_.workspace.kernels;
        takeHead(kernels, heads[position - pass_.positions.begin], attention_.queryNorm, query);
        if (pass_.rotations != nullptr)
            pass_.rotations->rotate(rotatedTo, query);
        kernels.scale(query, spec.headWidth, spec.scale, nullptr, query, false);
    }

private:
    const Attention& attention_;
    const MixerPass& pass_;
    Rows rows_;
};

void gateResults(Workspace& workspace, const AttentionSpec& spec, const Rows& queries, const Rows& results) {
    workspace.forEachToken(results.tokens, [&](std::size_t token, std::size_t) {
        for (std::size_t head = 0; head < spec.heads; ++head) {
            float* gates = queries[token].data() + (2 * head + 1) * spec.headWidth;
            float* result = results[token].data() + head * spec.headWidth;
            workspace.kernels.gate(Activation::Sigmoid, gates, result, spec.headWidth);
            std::copy_n(gates, spec.headWidth, result);
        }
    });
}

} // namespace

std::unique_ptr<LayerCache> Attention::makeCache(const CacheOptions& options) const {
    return spec.ownsCache ? std::make_unique<KeyValueCache>(cacheShape(), options) : nullptr;
}

std::size_t Attention::cacheBytes(const CacheOptions& options) const {
    return spec.ownsCache ? KeyValueCache::bytesFor(cacheShape(), options) : 0;
}

void Attention::run(const MixerPass& pass, const Source& source, const Outputs& outputs) const {
    Workspace& workspace = pass.workspace;
    const Workspace::Scope scope(workspace, "attention");
    const std::size_t queryWidth = spec.heads * spec.headWidth * (spec.hasOutputGate ? 2 : 1);
    const std::size_t keyWidth = spec.keyValueHeads * spec.headWidth;

    const Rows projected = multiply(workspace, queryKeyValue, source);
    if (spec.ownsCache) {
        const Rows keys = projected.columns(queryWidth, keyWidth);
        remember(pass, keys, spec.valuesAreKeys ? keys : projected.columns(queryWidth + keyWidth, keyWidth));
    }
    if (pass.outputTokens == 0)
        return;

    const Rows queries = projected.columns(0, queryWidth);
    normAcrossHeads(workspace, queryNorm, queries, spec.headWidth);
    const Rows results = workspace.takeRows(pass.outputTokens, spec.heads * spec.headWidth);
    attend(workspace, static_cast<const KeyValueCache&>(pass.cache), ProjectedQueries(*this, pass, queries),
           {pass.positions.end - pass.outputTokens, pass.positions.end},
           {.heads = spec.heads, .resultWidth = spec.headWidth, .softCap = spec.softCap, .sinkLogits = sinkLogits},
           results);
    if (spec.hasOutputGate)
        gateResults(workspace, spec, queries.last(pass.outputTokens), results);
    multiply(workspace, output, Source{results}, outputs);
}

void Attention::remember(const MixerPass& pass, const Rows& keys, const Rows& values) const {
    Workspace& workspace = pass.workspace;
    const Workspace::Scope scope(workspace, "cache writes");
    auto& cache = static_cast<KeyValueCache&>(pass.cache);
    const std::size_t width = spec.headWidth;
    const std::size_t chunks = divideUp(keys.tokens, KeyValueCache::pageSlots);
    const Rows rooms = workspace.takeForWorkers(2 * width + roomToStore(cache));

    normAcrossHeads(workspace, keyNorm, keys, width);
    // By head, as attend() goes, so that a thread finds what it wrote in its own cache.
    workspace.pool().forEach(spec.keyValueHeads * chunks, [&](std::size_t task, std::size_t worker) {
        const std::size_t head = task / chunks;
        const std::size_t first = task % chunks * KeyValueCache::pageSlots;
        const Rows headKeys = keys.columns(head * width, width);
        const Rows headValues = values.columns(head * width, width);
        float* key = rooms[worker].data();
        float* value = key + width;
        for (std::size_t token = first; token < std::min(keys.tokens, first + KeyValueCache::pageSlots); ++token) {
            headKeys.prefetch(token + 2);
            headValues.prefetch(token + 2);
            takeHead(workspace.kernels, headKeys[token], keyNorm, key);
            takeHead(workspace.kernels, headValues[token], valueNorm, value);
            if (pass.rotations != nullptr)
                pass.rotations->rotate(pass.positions.begin + token, key);
            storeInCache(workspace.kernels, cache, token, head, key, value, value + width);
        }
    });
}

} // namespace parlor
