#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace parlor {

/// Tells a file from another that later takes its name.
struct FileIdentity {
    std::uint64_t device = 0;
    std::uint64_t number = 0;

    bool operator==(const FileIdentity&) const = default;
};

/// Nothing if there is no such file.
std::optional<FileIdentity> identityOf(const std::filesystem::path& file);

} // namespace parlor
