#include "engine/formats/ollama.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace parlor {
namespace {

using Json = nlohmann::json;

/// Whether a piece of Gemma's vocabulary is a tag or a run of white space, as each of its user-defined ones is.
bool isTagOrSpace(std::string_view piece) {
    if (piece.size() > 2 && (piece.starts_with('<') || piece.starts_with('[')))
        return piece.ends_with(piece.starts_with('<') ? '>' : ']');
    constexpr std::string_view space = "\u2581";
    while (piece.starts_with(space))
        piece.remove_prefix(space.size());
    return piece.find_first_not_of("\n\t") == std::string_view::npos;
}

/// A file does not say which program wrote it, so each change first checks for the fault that it mends.
class Translator {
public:
    explicit Translator(Checkpoint& checkpoint)
        : checkpoint_(checkpoint), keys_(checkpoint.config),
          architecture_(keys_.get<std::string>("general.architecture", "")) {}

    void translate() {
        if (tokenizerText("model") == "llama" && tokenizerText("pre") == "gemma4" &&
            checkpoint_.stringLists.contains("tokenizer.ggml.merges"))
            useGemmasMerges();

        if (architecture_ == "gemma2")
            mendGemmasPieces();
        else if (architecture_ == "gemma3")
            mendGemma3();
        else if (architecture_ == "gemma4")
            mendGemma4();
        else if (architecture_ == "qwen35" || architecture_ == "qwen35moe" || architecture_ == "qwen3next")
            renameInLayers(".ssm_dt", ".ssm_dt.bias");
        else if (architecture_ == "gptoss" || architecture_ == "gpt-oss")
            mendGptOss();
        else if (architecture_ == "lfm2")
            mendLfm2();
        else if (architecture_ == "mistral3")
            mendMistral3();
        else if (architecture_ == "qwen3vlmoe" || architecture_ == "qwen3moe")
            supplyRowsOf(".ffn_gate_exps.weight", "expert_feed_forward_length");
        else if (architecture_ == "glm4moelite")
            mendGlm4MoeLite();
        else if (architecture_.starts_with("nemotron_h"))
            mendNemotron();
        else if (architecture_ == "llama" && hasToken("<|start_header_id|>"))
            namePreTokenizer("llama-bpe");

        if (changes_.empty())
            return;
        Json all = keys_.json();
        all.merge_patch(changes_);
        checkpoint_.config = {std::move(all), keys_.source()};
    }

private:
    std::string key(std::string_view name) const { return architecture_ + '.' + std::string(name); }
    bool has(std::string_view name) const { return keys_.has(key(name)); }
    /// Ollama writes 0 for a setting that config.json leaves to its default.
    double number(std::string_view name) const { return keys_.get(key(name), 0.0); }
    void set(std::string_view name, Json value) { changes_[key(name)] = std::move(value); }
    std::string tokenizerText(std::string_view name) const {
        return keys_.get<std::string>("tokenizer.ggml." + std::string(name), "default");
    }

    void copyKey(std::string_view from, std::string_view to) {
        if (has(from) && !has(to))
            set(to, number(from));
    }

    void renameInLayers(std::string_view ending, std::string_view newEnding) {
        auto& tensors = checkpoint_.tensors;
        std::vector<std::string> names;
        for (const auto& [name, tensor] : tensors)
            if (name.starts_with("blk.") && name.ends_with(ending))
                names.push_back(name);
        for (const std::string& name : names)
            if (tensors.try_emplace(name.substr(0, name.size() - ending.size()).append(newEnding), tensors.at(name))
                    .second)
                tensors.erase(name);
    }

    /// For a size that only a tensor's shape gives.
    void supplyRowsOf(std::string_view ending, std::string_view name) {
        for (const auto& [tensorName, tensor] : checkpoint_.tensors)
            if (!has(name) && tensorName.starts_with("blk.") && tensorName.ends_with(ending) && tensor.shape.size() > 1)
                set(name, tensor.shape[tensor.shape.size() - 2]);
    }

    std::span<const std::string_view> tokens() const {
        const auto found = checkpoint_.stringLists.find("tokenizer.ggml.tokens");
        return found != checkpoint_.stringLists.end() ? found->second : std::span<const std::string_view>();
    }

    bool hasToken(std::string_view spelling) const { return std::ranges::count(tokens(), spelling) > 0; }

    bool lacksPreTokenizer() const { return tokenizerText("pre") == "default"; }

    void namePreTokenizer(const char* name) {
        if (lacksPreTokenizer())
            changes_["tokenizer.ggml.pre"] = name;
    }

    /// Gemma puts no space before a text. Ollama marks its user-defined pieces as normal ones, and only a score of +0
    /// tells them apart.
    void mendGemmasPieces() {
        if (tokenizerText("model") != "llama" || keys_.has("tokenizer.ggml.add_space_prefix"))
            return;
        changes_["tokenizer.ggml.add_space_prefix"] = false;

        constexpr std::int64_t normal = 1;
        constexpr std::int64_t userDefined = 4;
        auto types = keys_.get<std::vector<std::int64_t>>("tokenizer.ggml.token_type", {});
        const auto scores = keys_.get<std::vector<double>>("tokenizer.ggml.scores", {});
        const auto pieces = tokens();
        for (std::size_t id = 0; id < std::min({types.size(), scores.size(), pieces.size()}); ++id)
            if (types[id] == normal && scores[id] == 0 && !std::signbit(scores[id]) && isTagOrSpace(pieces[id]))
                types[id] = userDefined;
        if (!types.empty())
            changes_["tokenizer.ggml.token_type"] = types;
    }

    /// For a vocabulary that was taken from tokenizer.json: its scores are its ids, and only its merges give the order.
    void useGemmasMerges() {
        changes_["tokenizer.ggml.model"] = "gemma4";
        changes_["tokenizer.ggml.add_bos_token"] = true; // False where tokenizer_config.json does not say.
    }

    void supplyEpsilon() {
        if (number("attention.layer_norm_rms_epsilon") == 0)
            set("attention.layer_norm_rms_epsilon", 1e-6);
    }

    void mendGemma3() {
        if (tokenizerText("model") == "gpt2" && tokenizerText("pre") == "default" && hasToken("<0x0A>"))
            useGemmasMerges();
        mendGemmasPieces();
        if (has("attention.layer_norm_rms_epsilon") && !has("rope.local.freq_base") && !has("vision.block_count"))
            return;
        supplyEpsilon();
        copyKey("rope.global.freq_base", "rope.freq_base");
        copyKey("rope.local.freq_base", "rope.freq_base_swa");
        copyKey("rope.scaling.beta_fast", "rope.scaling.yarn_beta_fast");
        copyKey("rope.scaling.beta_slow", "rope.scaling.yarn_beta_slow");

        // Ollama drops the linear scaling of the sizes 4B, 12B and 27B, which are known by their layers or their longer
        // context.
        const double layers = number("block_count");
        if (!has("rope.scaling.type") &&
            (layers == 34 || layers == 48 || layers == 62 || number("context_length") >= 131072)) {
            set("rope.scaling.type", "linear");
            set("rope.scaling.factor", 8);
        }
        // The versions of Ollama that used this key also gave Gemma 3 the soft cap of Gemma 2, though it has none.
        if (has("rope.global.freq_base") && number("final_logit_softcapping") == 30)
            set("final_logit_softcapping", nullptr);
    }

    void mendGemma4() {
        mendGemmasPieces();
        supplyEpsilon();
        renameInLayers(".ffn_gate_inp.per_expert_scale", ".ffn_down_exps.scale");
    }

    void mendGptOss() {
        namePreTokenizer("gpt-4o");
        renameInLayers(".attn_out.weight", ".attn_output.weight");
        renameInLayers(".attn_out.bias", ".attn_output.bias");
        const double stretch = number("rope.scaling.factor");
        if (stretch > 0 && !has("rope.scaling.type"))
            set("rope.scaling.type", "yarn");
        if (stretch > 0 && number("rope.scaling.original_context_length") == 0)
            set("rope.scaling.original_context_length", number("context_length") / stretch);
    }

    /// Some files give the feed-forward's width before its adjustment, and the last norm has another name than in
    /// llama.cpp.
    void mendLfm2() {
        namePreTokenizer("lfm2");
        const auto& tensors = checkpoint_.tensors;
        const auto gate = tensors.find("blk.0.ffn_gate.weight");
        if (tensors.contains("output_norm.weight") && gate != tensors.end() && !gate->second.shape.empty())
            set("feed_forward_length", gate->second.shape.front());
    }

    void mendMistral3() {
        if (lacksPreTokenizer())
            changes_["tokenizer.ggml.add_bos_token"] = true; // False where tokenizer_config.json does not say.
        namePreTokenizer("tekken");
        copyKey("rope.scaling.beta_fast", "rope.scaling.yarn_beta_fast");
        copyKey("rope.scaling.beta_slow", "rope.scaling.yarn_beta_slow");
        copyKey("rope.scaling.mscale_all_dim", "rope.scaling.yarn_log_multiplier");
        copyKey("rope.scaling_beta", "attention.temperature_scale");
        if (!keys_.get<std::string>(key("rope.scaling.type"), "").empty())
            return;
        set("rope.scaling.type", nullptr);
        // The first files of Ministral 3 drop its YaRN, and keep only the original context.
        if (const double original = number("rope.scaling.original_context_length");
            original > 0 && number("rope.scaling_beta") != 0) {
            set("rope.scaling.type", "yarn");
            set("rope.scaling.factor", number("context_length") / original);
            set("rope.scaling.yarn_log_multiplier", 1);
        }
    }

    /// Under this name, a head's widths are in the plain keys, and those of the latent in the ones for a head.
    void mendGlm4MoeLite() {
        namePreTokenizer("glm4");
        set("attention.key_length_mla", nullptr);
        set("attention.value_length_mla", nullptr);
    }

    void mendNemotron() {
        if (lacksPreTokenizer() && !keys_.has("tokenizer.ggml.add_bos_token"))
            changes_["tokenizer.ggml.add_bos_token"] = false; // Unlike Mistral, whose pre-tokenizer it has.
        namePreTokenizer("tekken");
        supplyRowsOf(".ffn_latent_in.weight", "moe_latent_size");
        renameInLayers(".ffn_latent_in.weight", ".ffn_latent_down.weight");
        renameInLayers(".ffn_latent_out.weight", ".ffn_latent_up.weight");
    }

    Checkpoint& checkpoint_;
    Metadata keys_;
    std::string architecture_;
    Json changes_ = Json::object(); ///< A null removes a key.
};

} // namespace

void translateOllamasForm(Checkpoint& checkpoint) {
    Translator(checkpoint).translate();
}

} // namespace parlor
