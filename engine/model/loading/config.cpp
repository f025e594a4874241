#include "engine/model/loading/config.h"

#include "engine/base/fail.h"

#include <nlohmann/json.hpp>

namespace parlor {
namespace {

/// Above every real size, and low enough that a product of two cannot overflow.
constexpr std::int64_t maxCount = 1 << 26;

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
};

} // namespace

Config::Config(const Checkpoint& checkpoint) : checkpoint_(&checkpoint), values_(checkpoint.config) {
    architecture_ = values_.get<std::string>(isGguf() ? "general.architecture" : "model_type");
    if (values_.has("text_config")) {
        values_ = values_.child("text_config");
        architecture_ = values_.get("model_type", architecture_);
    }
}

Config Config::section(std::string_view name) const {
    Config nested = *this;
    if (!isGguf())
        nested.values_ = values_.child(name);
    return nested;
}

bool Config::isNull(std::string_view name) const {
    return !has(name) && values_.json().contains(name);
}

std::size_t Config::size(std::string_view name) const {
    const std::size_t value = checkedCount(name, values_.get<std::int64_t>(keyFor(name)));
    if (value == 0)
        refuse(name, "which is impossible");
    return value;
}

std::size_t Config::count(std::string_view name, std::size_t fallback) const {
    return checkedCount(name, values_.get(keyFor(name), static_cast<std::int64_t>(fallback)));
}

std::size_t Config::countForLayer(std::string_view name, std::size_t layer) const {
    const auto counts = values_.get<std::vector<std::int64_t>>(keyFor(name));
    if (counts.size() != 1 && layer >= counts.size())
        refuse(name, "which has too few layers");
    return checkedCount(name, counts[counts.size() == 1 ? 0 : layer]);
}

void Config::refuse(std::string_view name, std::string_view why) const {
    const std::string key = keyFor(name);
    const std::string value =
        has(name) ? values_.json()[key].dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) : "not set";
    fail("In {}, \"{}\" is {:.80}, {}.", values_.source(), key, value, why);
}

std::string Config::keyFor(std::string_view name) const {
    if (!isGguf())
        return std::string(name);
    const auto found = ggufKeys.find(name);
    return fmt::format("{}.{}", architecture_, found != ggufKeys.end() ? found->second : name);
}

std::size_t Config::checkedCount(std::string_view name, std::int64_t value) const {
    if (value < 0 || value > maxCount)
        refuse(name, "which is impossible");
    return static_cast<std::size_t>(value);
}

} // namespace parlor
