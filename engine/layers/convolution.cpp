#include "engine/layers/convolution.h"

#include "engine/cache/recurrent_cache.h"

#include <algorithm>

namespace parlor {

const float* Convolution::row(const Rows& inputs, std::span<const float> history, std::size_t index) const {
    return index < taps - 1 ? history.data() + index * channels : inputs[index - (taps - 1)].data();
}

void Convolution::apply(const Kernels& kernels, const Rows& inputs, std::span<const float> history, std::size_t token,
                        Interval some, float* result) const {
    if (!bias.empty())
        std::copy_n(bias.data() + some.begin, some.size(), result);
    for (std::size_t tap = 0; tap < taps; ++tap)
        kernels.scale(row(inputs, history, token + tap) + some.begin, some.size(), 1,
                      weights.data() + tap * channels + some.begin, result, tap > 0 || !bias.empty());
}

void Convolution::remember(const Rows& inputs, std::span<const float> history, Interval some,
                           std::span<float> nextHistory) const {
    for (std::size_t index = 0; index < taps - 1; ++index)
        std::copy_n(row(inputs, history, inputs.tokens + index) + some.begin, some.size(),
                    nextHistory.data() + index * channels + some.begin);
}

std::unique_ptr<LayerCache> ShortConvolution::makeCache(const CacheOptions& options) const {
    return std::make_unique<RecurrentCache>(convolution.historySize(), options);
}

std::size_t ShortConvolution::cacheBytes(const CacheOptions& /*options*/) const {
    return RecurrentCache::bytesFor(convolution.historySize());
}

void ShortConvolution::run(const MixerPass& pass, const Source& source, const Outputs& outputs) const {
    Workspace& workspace = pass.workspace;
    const Workspace::Scope scope(workspace, "convolution");
    auto& cache = static_cast<RecurrentCache&>(pass.cache);
    const std::size_t width = convolution.channels;

    const Rows projected = multiply(workspace, input, source);
    const Rows b = projected.columns(0, width);
    const Rows c = projected.columns(width, width);
    const Rows x = projected.columns(2 * width, width);
    workspace.forEachToken(x.tokens, [&](std::size_t token, std::size_t) {
        std::ranges::transform(b[token], x[token], x[token].begin(), std::multiplies());
    });
    workspace.forEachToken(x.tokens, [&](std::size_t token, std::size_t) {
        convolution.apply(workspace.kernels, x, cache.before(), token, {0, width}, b[token].data());
        std::ranges::transform(b[token], c[token], c[token].begin(), std::multiplies());
    });
    convolution.remember(x, cache.before(), {0, width}, cache.after());
    if (pass.isDraft)
        x.copyTo(cache.draftInputs());
    if (pass.outputTokens > 0)
        multiply(workspace, output, Source{c.last(pass.outputTokens)}, outputs);
}

void ShortConvolution::shorten(Workspace& /*workspace*/, LayerCache& cache, std::size_t tokens) const {
    auto& state = static_cast<RecurrentCache&>(cache);
    const Rows inputs{state.draftInputs().data(), tokens, convolution.channels, convolution.channels};
    convolution.remember(inputs, state.before(), {0, convolution.channels}, state.after());
}

} // namespace parlor
