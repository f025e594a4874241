#include "engine/model/families/list.h"

namespace parlor::families {
namespace {

/// Three layers in four have a window, and only the others have YaRN.
void addOlmoWindows(const Config& config, ModelSpec& spec) {
    const double theta = ropeParameters(config).number("rope_theta", config.number("rope_theta", 5e5));
    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        LayerSpec& layer = spec.layers[index];
        if (listedAsSliding(config, index).value_or(!endsRun(index, 4))) {
            layer.attention().window = config.size("sliding_window");
            layer.rope = readSlidingRope(config, layer.attention().headWidth, theta);
        }
    }
}

} // namespace

/// OLMo 2 and 3. GGUF has one name for both, and there only OLMo 3 has a window.
ModelSpec olmo(const Config& given) {
    const bool isThird = given.isGguf() ? given.count("sliding_window") > 0 : given.architecture() == "olmo3";
    const Config config =
        given.withDefaults({{"rms_norm_eps", 1e-5}, {"rope_theta", isThird ? 5e5 : 1e4}, {"sliding_window", 4096}});
    ModelSpec spec = plainTransformer(config);
    for (LayerSpec& layer : spec.layers) {
        layer.norms = NormPlacement::After;
        layer.attention().queryKeyNorm = AttentionSpec::QueryKeyNorm::AllHeads;
    }
    if (isThird && config.count("sliding_window") > 0)
        addOlmoWindows(config, spec);
    return spec;
}

} // namespace parlor::families
