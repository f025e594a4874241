#include "engine/model/families/gemma.h"
#include "engine/model/families/list.h"

namespace parlor::families {

ModelSpec gemma2(const Config& given) {
    const Config config = given.withDefaults({{"head_dim", 256},
                                              {"tie_word_embeddings", 1},
                                              {"sliding_window", 4096},
                                              {"attn_logit_softcapping", 50},
                                              {"final_logit_softcapping", 30}});
    ModelSpec spec = gemmaTransformer(config);
    scaleAsEarlierGemmas(config, spec, 46);
    for (std::size_t index = 0; index < spec.layers.size(); ++index) {
        AttentionSpec& attention = spec.layers[index].attention();
        attention.queryKeyNorm = AttentionSpec::QueryKeyNorm::None;
        attention.softCap = static_cast<float>(config.number("attn_logit_softcapping", 0));
        if (listedAsSliding(config, index).value_or(!endsRun(index, 2)))
            attention.window = config.count("sliding_window");
    }
    return spec;
}

} // namespace parlor::families
