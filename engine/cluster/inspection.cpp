#include "engine/cluster/inspection.h"

#include "engine/base/arithmetic.h"
#include "engine/base/child_process.h"
#include "engine/base/fail.h"
#include "engine/base/memory.h"
#include "engine/cluster/messages.h"
#include "engine/formats/checkpoint.h"

#include <xxhash.h>

#include <iomanip>
#include <sstream>

namespace parlor::cluster {
namespace {

constexpr std::string_view marker = "parlor-worker inspection:";

/// To read all of a model that needs several machines would take minutes.
constexpr std::size_t sampledBytes = 64 << 20;

/// Of the size, the first quarter of `budget` (a header), and the rest of it in pieces spread evenly.
std::uint64_t checksum(const MappedFile& file, std::size_t budget, std::uint64_t seed) {
    constexpr std::size_t piece = 64 << 10;
    const auto bytes = file.bytes();
    const std::size_t stride = piece * divideUp(bytes.size(), budget);
    std::uint64_t sum = seed ^ bytes.size();
    for (std::size_t offset = 0; offset < bytes.size(); offset += offset < budget / 4 ? piece : stride) {
        const auto sample = bytes.subspan(offset, std::min(piece, bytes.size() - offset));
        sum = XXH3_64bits_withSeed(sample.data(), sample.size(), sum);
        file.release(sample);
    }
    return sum;
}

std::uint64_t checksum(const Checkpoint& checkpoint) {
    std::uint64_t sum = 0;
    if (checkpoint.format == Checkpoint::Format::Folder)
        sum = checksum(MappedFile(checkpoint.path / "config.json"), sampledBytes, sum);
    for (const auto& file : checkpoint.files)
        sum = checksum(*file, sampledBytes / checkpoint.files.size(), sum);
    return sum;
}

} // namespace

std::string thisRelease() {
    return fmt::format("{}/{}", PARLOR_VERSION, protocolVersion);
}

Inspection inspectThisHost(const std::filesystem::path& model) {
    Inspection inspection;
    inspection.release = thisRelease();
    inspection.program = checksum(MappedFile(thisProgram()), sampledBytes, 0);
    inspection.hasMpi = findProgram("mpirun").has_value();
    inspection.freeBytes = availableMemory();
    try {
        inspection.model = checksum(openCheckpoint(model));
    } catch (const Error& error) {
        inspection.problem = error.what();
    }
    return inspection;
}

std::string toLine(const Inspection& inspection) {
    std::ostringstream line;
    line << marker << ' ' << inspection.release << ' ' << inspection.program << ' ' << inspection.hasMpi << ' '
         << inspection.model << ' ' << inspection.freeBytes << ' ' << std::quoted(inspection.problem) << '\n';
    return line.str();
}

std::optional<Inspection> findInspection(const std::string& output) {
    const std::size_t start = output.find(marker);
    if (start == std::string::npos)
        return std::nullopt;
    // Of another release's line, only the first word need make sense.
    Inspection inspection;
    std::istringstream(output.substr(start + marker.size())) >> inspection.release >> inspection.program >>
        inspection.hasMpi >> inspection.model >> inspection.freeBytes >> std::quoted(inspection.problem);
    return inspection;
}

} // namespace parlor::cluster
