#include "engine/model/families/families.h"

#include "engine/base/fail.h"
#include "engine/formats/impostors.h"
#include "engine/model/families/check_spec.h"
#include "engine/model/families/list.h"
#include "engine/model/loading/tensor_reader.h"
#include "engine/model/loading/vision.h"

#include <algorithm>

namespace parlor {
namespace {

struct Family {
    std::string_view name;
    std::vector<std::string_view> architectures; ///< Each model_type, and each of GGUF's names.
    ModelSpec (*readSpec)(const Config&);
};

const std::vector<Family> knownFamilies{
    {"Llama", {"llama"}, families::llama},
    {"Mistral", {"mistral"}, families::mistral},
    {"Ministral 3", {"ministral3", "mistral3"}, families::ministral3},
    {"Mixtral", {"mixtral"}, families::mixtral},
    {"Qwen2", {"qwen2"}, families::qwen2},
    {"Qwen3", {"qwen3"}, families::qwen3},
    {"Qwen3-MoE", {"qwen3_moe", "qwen3moe"}, families::qwen3Moe},
    {"Qwen3-Next", {"qwen3_next", "qwen3next"}, families::qwen3Next},
    {"Qwen3-VL",
     {"qwen3_vl", "qwen3_vl_text", "qwen3_vl_moe", "qwen3_vl_moe_text", "qwen3vl", "qwen3vlmoe"},
     families::qwen3Vl},
    {"Qwen3.5",
     {"qwen3_5", "qwen3_5_text", "qwen3_5_moe", "qwen3_5_moe_text", "qwen35", "qwen35moe"},
     families::qwen35},
    {"Phi-3 and Phi-4", {"phi3"}, families::phi3},
    {"Gemma 2", {"gemma2"}, families::gemma2},
    {"Gemma 3", {"gemma3", "gemma3_text"}, families::gemma3},
    {"Gemma 4",
     {"gemma4", "gemma4_text", "gemma4_unified", "gemma4_unified_text", "gemma4-assistant"},
     families::gemma4},
    {"OLMo 2 and 3", {"olmo2", "olmo3"}, families::olmo},
    {"EXAONE 4", {"exaone4"}, families::exaone4},
    {"SmolLM3", {"smollm3"}, families::smolLm3},
    {"Granite 3", {"granite", "granitemoe"}, families::granite},
    {"Granite 4", {"granitemoehybrid", "granitehybrid"}, families::graniteHybrid},
    {"Nemotron-H", {"nemotron_h", "nemotron_h_moe"}, families::nemotronH},
    {"gpt-oss", {"gpt_oss", "gpt-oss", "gptoss"}, families::gptOss},
    {"DeepSeek-V2 and V3", {"deepseek_v2", "deepseek_v3", "deepseek2", "glm4moelite"}, families::deepSeek},
    {"GLM-4.7-Flash", {"glm4_moe_lite"}, families::glm4MoeLite},
    {"MiniCPM5-MoE", {"minicpm5_moe"}, families::miniCpm5Moe},
    {"Flint", {"flint"}, families::flint},
    {"Muse Glimmer", {"muse_glimmer", "muse_glimmer_text", "muse-glimmer"}, families::museGlimmer},
    {"LFM2", {"lfm2"}, families::lfm2},
    {"LFM2-MoE", {"lfm2_moe", "lfm2moe"}, families::lfm2Moe},
    {"LFM3", {"lfm3"}, families::lfm3},
};

/// Such weights load like any others, and give nonsense unless the activations are rotated to match.
bool hasRotatedWeights(const Checkpoint& checkpoint) {
    return checkpoint.format == Checkpoint::Format::Gguf
               ? checkpoint.config.has("prism.hadamard.version")
               : std::filesystem::exists(checkpoint.path / "hadamard_packing.json");
}

ModelSpec readFamily(const Family& family, const Config& config) try {
    if (!config.flag("is_causal", true))
        config.refuse("is_causal", "so its tokens see those that follow, and it cannot chat");
    ModelSpec spec = family.readSpec(config);
    checkSpec(config, spec);
    return spec;
} catch (const Error&) {
    refuseIfVisionWrapper(config.checkpoint());
    throw;
}

} // namespace

ModelSpec readSpec(const Checkpoint& checkpoint) {
    if (makesEmbeddings(checkpoint) && hasClassifier(checkpoint))
        refuseAccessory(checkpoint.path, "is a reranker or a classifier: it gives texts scores, and cannot chat.");
    if (makesEmbeddings(checkpoint))
        refuseAccessory(checkpoint.path,
                        "is an embedding model: it turns text into vectors for search, and cannot chat.");
    return readSpecOfAnyUse(checkpoint);
}

bool makesEmbeddings(const Checkpoint& checkpoint) {
    const Config config(checkpoint);
    return config.architecture().find("bert") != std::string::npos || config.count("pooling_type") > 0 ||
           (!config.isGguf() && std::filesystem::exists(checkpoint.path / "modules.json"));
}

bool hasClassifier(const Checkpoint& checkpoint) {
    return std::ranges::any_of(checkpoint.tensors, [](const auto& tensor) {
        const std::string& name = tensor.first;
        return name.starts_with("classifier.") || name == "score.weight" || name == "cls.weight" ||
               name == "cls.output.weight";
    });
}

ModelSpec readSpecOfAnyUse(const Checkpoint& checkpoint) {
    const Config config(checkpoint);
    if (checkpoint.tensors.empty())
        refuseAccessory(checkpoint.path, "holds no weights.");
    if (!hasTextLayers(checkpoint))
        refuseIfVisionModel(checkpoint);
    if (hasRotatedWeights(checkpoint))
        fail("{} has weights with a Hadamard rotation folded in, as Ternary-Bonsai-2 does, which Parlor cannot run.",
             checkpoint.path);

    std::string names;
    for (const Family& family : knownFamilies) {
        if (std::ranges::count(family.architectures, config.architecture()) > 0)
            return readFamily(family, config);
        names += (names.empty() ? "" : ", ") + std::string(family.name);
    }
    refuseIfVisionModel(checkpoint);
    throw WrongKind(WrongKind::Kind::UnknownFamily, checkpoint.path,
                    fmt::format("has the architecture \"{}\", which Parlor cannot run.", config.architecture()),
                    fmt::format(" It runs these families: {}.", names));
}

} // namespace parlor
