#pragma once

#include "engine/formats/checkpoint.h"

namespace parlor {

/// A model's settings under the names that transformers gives them, whichever format holds them. For GGUF, a name
/// without a counterpart in the table is looked up as it is, after the architecture's prefix.
class Config {
public:
    explicit Config(const Checkpoint& checkpoint);

    const Checkpoint& checkpoint() const { return *checkpoint_; }
    bool isGguf() const { return checkpoint_->format == Checkpoint::Format::Gguf; }

    /// model_type, or GGUF's general.architecture.
    const std::string& architecture() const { return architecture_; }

    /// With what transformers uses for this family where its configuration is silent. A flag is 0 or 1.
    Config withDefaults(std::initializer_list<std::pair<std::string_view, double>> defaults) const;

    /// The settings around text_config.
    Config outer() const;
    /// A nested object. GGUF has none, so there it is the same flat list.
    Config section(std::string_view name) const;

    bool has(std::string_view name) const { return sourceOf(name).has(keyFor(name)); }
    /// For a setting that may also be a list.
    bool isNumber(std::string_view name) const;
    bool hasTensor(std::string_view name) const { return checkpoint_->tensors.contains(name); }

    template <typename T>
    std::optional<T> find(std::string_view name) const {
        return sourceOf(name).find<T>(keyFor(name));
    }

    /// A positive number of things.
    std::size_t size(std::string_view name) const;
    std::size_t size(std::string_view name, std::size_t fallback) const { return has(name) ? size(name) : fallback; }
    /// A number of things that may be 0.
    std::size_t count(std::string_view name, std::size_t fallback = 0) const;
    /// A count that is given once, or for each layer.
    std::size_t countForLayer(std::string_view name, std::size_t layer) const;

    double number(std::string_view name) const { return sourceOf(name).get<double>(keyFor(name)); }
    double number(std::string_view name, double fallback) const { return find<double>(name).value_or(fallback); }
    bool flag(std::string_view name, bool fallback = false) const;
    std::string text(std::string_view name, std::string fallback) const {
        return find<std::string>(name).value_or(std::move(fallback));
    }

    /// Throws an Error that names the setting and its value.
    [[noreturn]] void refuse(std::string_view name, std::string_view why = "which Parlor does not support") const;

private:
    /// A null in config.json is a value, such as "no window", and so takes no default. Throws an Error for a value that
    /// no setting can have.
    const Metadata& sourceOf(std::string_view name) const;
    std::string keyFor(std::string_view name) const;
    std::size_t checkedCount(std::string_view name, std::int64_t value) const;

    const Checkpoint* checkpoint_;
    Metadata values_;
    Metadata defaults_;
    std::string architecture_;
};

} // namespace parlor
