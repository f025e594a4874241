#include "engine/vision/tower_settings.h"

#include "engine/base/fail.h"

#include <algorithm>
#include <cmath>

namespace parlor {

TowerSettings::TowerSettings(const Checkpoint& checkpoint) : sources_{checkpoint.config} {
    const Metadata& config = checkpoint.config;
    if (checkpoint.format == Checkpoint::Format::Gguf) {
        const auto architecture = config.get<std::string>("general.architecture");
        prefix_ = architecture + ".vision.";
        if (config.has(prefix_ + "block_count"))
            kind_ = config.get(prefix_ + "projector_type", config.get(architecture + ".projector_type", architecture));
    } else if (config.has("vision_config")) {
        const Metadata processor = Metadata::read(checkpoint.path / "processor_config.json");
        sources_ = {config.child("vision_config"), processor.child("image_processor"),
                    Metadata::read(checkpoint.path / "preprocessor_config.json"), config};
        kind_ = config.get<std::string>("model_type");
    }
}

TowerSettings TowerSettings::ofProcessor() const {
    TowerSettings rest = *this;
    if (!isGguf())
        rest.sources_.erase(rest.sources_.begin());
    return rest;
}

std::size_t TowerSettings::size(Names names, std::size_t fallback, std::size_t least, std::size_t most) const {
    const auto value = find<std::int64_t>(names).value_or(fallback);
    if (std::cmp_less(value, least) || std::cmp_greater(value, most))
        refuse(fmt::format("its {} is {}, where {} to {} belongs", *names.begin(), value, least, most));
    return static_cast<std::size_t>(value);
}

TowerSpec TowerSettings::plainTower(const Defaults& defaults) const {
    TowerSpec spec;
    spec.patchSide = size({"patch_size"}, defaults.patchSide, 1, 64);
    spec.encoder.width = size({"mm_embed_dim", "hidden_size", "embedding_length"}, defaults.width);
    spec.layers = size({"num_hidden_layers", "depth", "block_count"}, defaults.layers, 0, 256);
    spec.encoder.heads =
        size({"num_attention_heads", "num_heads", "attention.head_count"}, defaults.heads, spec.layers > 0 ? 1 : 0);
    spec.encoder.headWidth = spec.encoder.width / std::max<std::size_t>(spec.encoder.heads, 1);
    spec.encoder.scale = 1 / std::sqrt(static_cast<float>(std::max<std::size_t>(spec.encoder.headWidth, 1)));
    spec.normEpsilon =
        static_cast<float>(number({"layer_norm_eps", "rms_norm_eps", "attention.layer_norm_epsilon"}, 1e-6));
    require("hidden_act", "gelu_pytorch_tanh");

    // Pillow's numbers for its filters.
    constexpr Filter filters[] = {Filter::Lanczos, Filter::Bilinear, Filter::Bicubic};
    spec.filter = find<std::int64_t>({"resample"}) ? filters[size({"resample"}, 1, 1, 3) - 1] : defaults.filter;
    if (const auto name = find<std::string>({"image_resize_algo"}))
        spec.filter = filters[*name == "lanczos" ? 0 : *name == "bilinear" ? 1 : 2];
    for (const auto& [name, colours] : {std::pair{"image_mean", &spec.mean}, {"image_std", &spec.deviation}})
        if (const auto values = find<std::vector<double>>({name}); values && values->size() == colours->size())
            std::ranges::copy(*values, colours->begin());
    return spec;
}

void TowerSettings::require(std::string_view name, std::string_view value) const {
    if (const auto given = find<std::string>({name}); given && *given != value)
        refuse(fmt::format("its {} is \"{:.80}\", which Parlor does not support", name, *given));
}

void TowerSettings::refuse(std::string_view why) const {
    fail("The vision tower of {} cannot run: {}.", sources_.back().source(), why);
}

} // namespace parlor
