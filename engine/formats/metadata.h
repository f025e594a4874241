#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace parlor {

/// Read-only settings from a JSON file or a GGUF header. A null counts as absent, and a value of the wrong type is an
/// Error that names the file and the key. Copies are cheap.
///
/// T is bool, std::int64_t, double, std::string, or a std::vector of one of them (a lone value reads as a list of one).
class Metadata {
public:
    Metadata();
    Metadata(nlohmann::json values, std::string source);

    /// The JSON object in a file; empty if there is no such file.
    static Metadata read(const std::filesystem::path& file);

    bool has(std::string_view key) const;
    std::vector<std::string> keys() const;

    template <typename T>
    std::optional<T> find(std::string_view key) const;

    template <typename T>
    T get(std::string_view key) const {
        auto value = find<T>(key);
        if (!value)
            failMissing(key);
        return std::move(*value);
    }

    template <typename T>
    T get(std::string_view key, T fallback) const {
        return find<T>(key).value_or(std::move(fallback));
    }

    /// The object under a key; empty if absent.
    Metadata child(std::string_view key) const;

    const nlohmann::json& json() const { return *values_; }
    const std::string& source() const { return source_; }

private:
    [[noreturn]] void failMissing(std::string_view key) const;

    std::shared_ptr<const nlohmann::json> values_;
    std::string source_;
};

} // namespace parlor
