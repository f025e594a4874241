#include "engine/model/spec.h"

namespace parlor {

std::vector<CacheShape> ModelSpec::cacheShapes() const {
    std::vector<CacheShape> shapes;
    shapes.reserve(layers.size());
    for (const LayerSpec& layer : layers)
        shapes.push_back(std::visit([](const auto& mixer) { return cacheShapeOf(mixer); }, layer.mixer));
    return shapes;
}

std::size_t ModelSpec::longestShortSequence() const {
    for (const LayerSpec& layer : layers)
        if (layer.rope && !layer.rope->longFrequencies.empty())
            return layer.rope->shortContext;
    return SIZE_MAX;
}

} // namespace parlor
