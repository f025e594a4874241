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
    std::uint64_t modelBytes = 0;
    std::uint64_t freeBytes = 0;
    std::string modelProblem;     ///< Why the model cannot be opened.
    std::string enclosureProblem; ///< Why the workers can have no private network.
    std::string tunnelProblem;    ///< Why it cannot be joined to another host's.

    // These follow, since to read a model that needs several machines can take minutes.
    std::uint64_t readBytes = 0;
    std::optional<std::uint64_t> model; ///< A checksum of every byte.
};

std::string thisRelease();

/// Writes lines that can be found among whatever SSH and a login print: the first at once, and more as it reads.
void inspectThisHost(const std::filesystem::path& model, std::ostream& out);

/// As far as it has come.
std::optional<Inspection> findInspection(const std::string& output);

} // namespace parlor::cluster
