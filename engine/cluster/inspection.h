#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace parlor::cluster {

/// What `parlor-worker --inspect MODEL` says of its host.
struct Inspection {
    std::string release; ///< Parlor's version and the protocol's.
    std::uint64_t program = 0;
    bool hasMpi = false;
    std::uint64_t model = 0; ///< A checksum of the files' sizes and of samples all through them.
    std::uint64_t freeBytes = 0;
    std::string problem; ///< Why the model cannot be opened.
};

std::string thisRelease();

Inspection inspectThisHost(const std::filesystem::path& model);

/// As one line, which can be found among whatever SSH and a login print.
std::string toLine(const Inspection& inspection);
std::optional<Inspection> findInspection(const std::string& output);

} // namespace parlor::cluster
