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

    /// A nested object. GGUF has none, so there it is the same flat list.
    Config section(std::string_view name) const;

    bool has(std::string_view name) const { return values_.has(keyFor(name)); }
    /// Whether config.json says null, which may mean something else than leaving the name out.
    bool isNull(std::string_view name) const;

    template <typename T>
    std::optional<T> find(std::string_view name) const {
        return values_.find<T>(keyFor(name));
    }

    /// A positive number of things.
    std::size_t size(std::string_view name) const;
    std::size_t size(std::string_view name, std::size_t fallback) const { return has(name) ? size(name) : fallback; }
    /// A number of things that may be 0.
    std::size_t count(std::string_view name, std::size_t fallback = 0) const;
    /// A count that is given once, or for each layer.
    std::size_t countForLayer(std::string_view name, std::size_t layer) const;

    double number(std::string_view name) const { return values_.get<double>(keyFor(name)); }
    double number(std::string_view name, double fallback) const { return values_.get(keyFor(name), fallback); }
    bool flag(std::string_view name, bool fallback) const { return values_.get(keyFor(name), fallback); }
    std::string text(std::string_view name, std::string fallback) const {
        return values_.get(keyFor(name), std::move(fallback));
    }

    /// Throws an Error that names the setting and its value.
    [[noreturn]] void refuse(std::string_view name, std::string_view why = "which Parlor does not support") const;

private:
    std::string keyFor(std::string_view name) const;
    std::size_t checkedCount(std::string_view name, std::int64_t value) const;

    const Checkpoint* checkpoint_;
    Metadata values_;
    std::string architecture_;
};

} // namespace parlor
