#include "engine/model/loading/config.h"

#include "engine/base/fail.h"
#include "engine/formats/limits.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace parlor {
namespace {

/// Above every real size, and low enough that a product of two cannot overflow.
constexpr std::int64_t maxCount = 1 << 26;

/// Tighter, for the sizes that take memory before a tensor has confirmed them, or once for each token of a batch.
const std::map<std::string_view, std::int64_t> maxCounts{
    {"hidden_size", 1 << 16},
    {"backbone_hidden_size", 1 << 16},
    {"embedding_length_out", 1 << 16},
    {"intermediate_size", limits::activations},
    {"block_ff_dim", limits::activations},
    {"moe_intermediate_size", limits::activations},
    {"shared_expert_intermediate_size", limits::activations},
    {"num_attention_heads", 1024},
    {"linear_num_value_heads", 1024},
    {"mamba_n_heads", 1024},
    {"mamba_num_heads", 1024},
    {"num_experts", 4096},
    {"num_local_experts", 4096},
    {"n_routed_experts", 4096},
    {"head_dim", limits::headWidth},
    {"global_head_dim", limits::headWidth},
    {"qk_rope_head_dim", limits::headWidth},
    {"attention.key_length_swa", limits::headWidth},
    {"linear_key_head_dim", limits::headWidth},
    {"vocab_size", limits::tokens},
};

/// A setting may be read again for each layer.
constexpr std::size_t maxListItems = 4096;
constexpr std::size_t maxTextBytes = 256;

bool isModest(const nlohmann::json& value) {
    if (value.is_array())
        return value.size() <= maxListItems && std::all_of(value.begin(), value.end(), [](const auto& item) {
                   return !item.is_array() && isModest(item);
               });
    if (value.is_string())
        return value.get_ref<const std::string&>().size() <= maxTextBytes;
    return !value.is_number_float() || std::isfinite(value.get<double>());
}

const std::map<std::string_view, std::string_view> ggufKeys{
    {"num_hidden_layers", "block_count"},
    {"hidden_size", "embedding_length"},
    {"intermediate_size", "feed_forward_length"},
    {"max_position_embeddings", "context_length"},
    {"rms_norm_eps", "attention.layer_norm_rms_epsilon"},
    {"num_attention_heads", "attention.head_count"},
    {"num_key_value_heads", "attention.head_count_kv"},
    {"head_dim", "attention.key_length"},
    {"sliding_window", "attention.sliding_window"},
    {"rope_theta", "rope.freq_base"},
    {"rope_type", "rope.scaling.type"},
    {"factor", "rope.scaling.factor"},
    {"original_max_position_embeddings", "rope.scaling.original_context_length"},
    {"beta_fast", "rope.scaling.yarn_beta_fast"},
    {"beta_slow", "rope.scaling.yarn_beta_slow"},
    {"truncate", "rope.scaling.yarn_truncate"},
    {"rope_local_base_freq", "rope.freq_base_swa"},
    {"attention_multiplier", "attention.scale"},
    {"embedding_multiplier", "embedding_scale"},
    {"residual_multiplier", "residual_scale"},
    {"logits_scaling", "logit_scale"},
    {"output_multiplier", "logit_scale"},
    {"llama_4_scaling_beta", "attention.temperature_scale"},
    {"is_causal", "attention.causal"},
    {"num_nextn_predict_layers", "nextn_predict_layers"},
    {"num_kv_shared_layers", "attention.shared_kv_layers"},
    {"hidden_size_per_layer_input", "embedding_length_per_layer_input"},

    {"num_experts", "expert_count"},
    {"n_routed_experts", "expert_count"},
    {"num_experts_per_tok", "expert_used_count"},
    {"top_k_experts", "expert_used_count"},
    {"moe_intermediate_size", "expert_feed_forward_length"},
    {"shared_expert_intermediate_size", "expert_shared_feed_forward_length"},
    {"n_shared_experts", "expert_shared_count"},
    {"first_k_dense_replace", "leading_dense_block_count"},
    {"num_dense_layers", "leading_dense_block_count"},
    {"n_group", "expert_group_count"},
    {"topk_group", "expert_group_used_count"},
    {"norm_topk_prob", "expert_weights_norm"},
    {"routed_scaling_factor", "expert_weights_scale"},

    {"q_lora_rank", "attention.q_lora_rank"},
    {"kv_lora_rank", "attention.kv_lora_rank"},
    {"qk_rope_head_dim", "rope.dimension_count"},

    {"conv_L_cache", "shortconv.l_cache"},
    {"linear_conv_kernel_dim", "ssm.conv_kernel"},
    {"linear_key_head_dim", "ssm.state_size"},
    {"linear_num_key_heads", "ssm.group_count"},
    {"linear_num_value_heads", "ssm.time_step_rank"},

    {"mamba_n_heads", "ssm.time_step_rank"},
    {"mamba_n_groups", "ssm.group_count"},
    {"mamba_d_state", "ssm.state_size"},
    {"mamba_d_conv", "ssm.conv_kernel"},
    {"mamba_num_heads", "ssm.time_step_rank"},
    {"n_groups", "ssm.group_count"},
    {"ssm_state_size", "ssm.state_size"},
    {"conv_kernel", "ssm.conv_kernel"},
    {"layer_norm_epsilon", "attention.layer_norm_epsilon"},
    {"num_local_experts", "expert_count"},
    {"shared_intermediate_size", "expert_shared_feed_forward_length"},
    {"moe_shared_expert_intermediate_size", "expert_shared_feed_forward_length"},
};

} // namespace

Config::Config(const Checkpoint& checkpoint) : checkpoint_(&checkpoint), values_(checkpoint.config) {
    architecture_ = values_.get<std::string>(isGguf() ? "general.architecture" : "model_type");
    if (values_.has("text_config")) {
        // Whether the output is tied may be said on either level.
        if (const auto tied = values_.find<bool>("tie_word_embeddings"))
            defaults_ = {{{"tie_word_embeddings", *tied ? 1 : 0}}, values_.source()};
        values_ = values_.child("text_config");
        architecture_ = values_.get("model_type", architecture_);
    }
    limits::check(values_.source(), architecture_.size(), maxTextBytes, "bytes in its architecture's name");
}

Config Config::outer() const {
    Config whole = *this;
    whole.values_ = checkpoint_->config;
    return whole;
}

Config Config::section(std::string_view name) const {
    Config nested = *this;
    nested.defaults_ = {};
    if (!isGguf())
        nested.values_ = values_.child(name);
    return nested;
}

Config Config::withDefaults(std::initializer_list<std::pair<std::string_view, double>> defaults) const {
    nlohmann::json all = defaults_.json();
    for (const auto& [name, value] : defaults)
        // A GGUF file without its epsilon was not written by a known converter, and may lack more.
        // In one that does not count its key-value heads, every head has its own.
        if (!isGguf() || (name != "rms_norm_eps" && name != "num_key_value_heads"))
            all.emplace(keyFor(name), value);
    Config completed = *this;
    completed.defaults_ = {std::move(all), values_.source()};
    return completed;
}

const Metadata& Config::sourceOf(std::string_view name) const {
    const std::string key = keyFor(name);
    const auto given = values_.json().find(key);
    if (given == values_.json().end())
        return defaults_.has(key) ? defaults_ : values_;
    if (!isModest(*given))
        fail("In {}, \"{}\" is not a finite number, or is past Parlor's limit of {} items or {} bytes.",
             values_.source(), key, maxListItems, maxTextBytes);
    return values_;
}

bool Config::isNumber(std::string_view name) const {
    return has(name) && sourceOf(name).json()[keyFor(name)].is_number();
}

bool Config::flag(std::string_view name, bool fallback) const {
    return &sourceOf(name) == &defaults_ ? number(name) != 0 : values_.get(keyFor(name), fallback);
}

std::size_t Config::size(std::string_view name) const {
    const std::size_t value = checkedCount(name, sourceOf(name).get<std::int64_t>(keyFor(name)));
    if (value == 0)
        refuse(name, "which is impossible");
    return value;
}

std::size_t Config::count(std::string_view name, std::size_t fallback) const {
    return checkedCount(name, sourceOf(name).get(keyFor(name), static_cast<std::int64_t>(fallback)));
}

std::size_t Config::countForLayer(std::string_view name, std::size_t layer) const {
    const auto counts = sourceOf(name).get<std::vector<std::int64_t>>(keyFor(name));
    if (counts.size() != 1 && layer >= counts.size())
        refuse(name, "which has too few layers");
    return checkedCount(name, counts[counts.size() == 1 ? 0 : layer]);
}

void Config::refuse(std::string_view name, std::string_view why) const {
    const std::string key = keyFor(name);
    const std::string value =
        has(name) ? sourceOf(name).json()[key].dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)
                  : "not set";
    fail("In {}, \"{}\" is {:.80}, {}.", values_.source(), key, value, why);
}

std::string Config::keyFor(std::string_view name) const {
    if (!isGguf())
        return std::string(name);
    const auto found = ggufKeys.find(name);
    return fmt::format("{}.{}", architecture_, found != ggufKeys.end() ? found->second : name);
}

std::size_t Config::checkedCount(std::string_view name, std::int64_t value) const {
    if (value < 0)
        refuse(name, "which is impossible");
    const auto own = maxCounts.find(name);
    if (const std::int64_t most = own != maxCounts.end() ? own->second : maxCount; value > most)
        refuse(name, fmt::format("which is past Parlor's limit of {}", most));
    return static_cast<std::size_t>(value);
}

} // namespace parlor
