#pragma once

#include "engine/formats/checkpoint.h"
#include "engine/vision/tower_spec.h"

namespace parlor {

/// A tower's settings, from a folder's config.json and processor, from an mmproj file, or from Ollama's single file.
/// Each is asked for by all its spellings. A slash leads into a folder's nested object.
class TowerSettings {
public:
    using Names = std::initializer_list<std::string_view>;

    explicit TowerSettings(const Checkpoint& checkpoint);

    bool isGguf() const { return !prefix_.empty(); }
    /// model_type, an mmproj file's type of projector, or Ollama's architecture. Empty if there is no tower.
    const std::string& kind() const { return kind_; }

    /// Without the tower's own object.
    TowerSettings ofProcessor() const;

    /// Throws an Error unless it is from `least` to `most`.
    std::size_t size(Names names, std::size_t fallback, std::size_t least = 1, std::size_t most = 1 << 14) const;
    double number(Names names, double fallback) const { return find<double>(names).value_or(fallback); }
    bool flag(Names names, bool fallback) const { return find<bool>(names).value_or(fallback); }

    template <typename T>
    std::optional<T> find(Names names) const {
        for (const std::string_view name : names)
            for (const Metadata& source : sources_) {
                const std::size_t slash = name.find('/');
                const Metadata inner = slash == std::string_view::npos ? source : source.child(name.substr(0, slash));
                if (auto value = inner.find<T>(prefix_ + std::string(name.substr(slash + 1))))
                    return value;
            }
        return std::nullopt;
    }

    struct Defaults {
        std::size_t width;
        std::size_t layers;
        std::size_t heads;
        std::size_t patchSide;
        Filter filter;
    };
    /// What all towers have, with what transformers assumes for the family where a file is silent.
    TowerSpec plainTower(const Defaults& defaults) const;

    /// Throws an Error if a setting is there with another value.
    void require(std::string_view name, std::string_view value) const;
    [[noreturn]] void refuse(std::string_view why) const;

private:
    std::vector<Metadata> sources_;
    std::string prefix_;
    std::string kind_;
};

} // namespace parlor
