#include "engine/cluster/inspection.h"

#include "engine/base/fail.h"
#include "engine/base/system/linux/enclosure.h"
#include "engine/base/system/linux/surroundings.h"
#include "engine/base/system/linux/tunnel.h"
#include "engine/base/system/memory.h"
#include "engine/base/system/process.h"
#include "engine/cluster/checksum.h"
#include "engine/cluster/launch.h"
#include "engine/cluster/messages.h"
#include "engine/formats/checkpoint.h"

#include <xxhash.h>

#include <iomanip>
#include <sstream>

namespace parlor::cluster {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view marker = "parlor-worker inspection:";
constexpr std::string_view lineEnd = " end of inspection\n";

/// All that a worker's results depend on.
std::vector<std::unique_ptr<MappedFile>> filesOf(const std::filesystem::path& model) {
    Checkpoint checkpoint = openCheckpoint(model);
    if (checkpoint.format == Checkpoint::Format::Folder)
        for (const char* name : {"config.json", "quantize_config.json"})
            if (exists(checkpoint.path / name))
                checkpoint.files.push_back(std::make_unique<MappedFile>(checkpoint.path / name));
    return std::move(checkpoint.files);
}

std::string problemOf(const std::function<void()>& attempt) {
    try {
        attempt();
        return {};
    } catch (const Error& error) {
        return error.what();
    }
}

void tryEnclosure(bool withTunnel) {
    const int status = runEnclosed(privateAddress(0), [&] {
        if (withTunnel)
            const Tunnel tunnel(privateAddress(0));
        return 0;
    });
    if (status != 0)
        fail("A process that tried to make namespaces was ended, with the status {}.", status);
}

/// Each line says it all, since only the end of a long output is kept.
void writeLine(const Inspection& inspection, std::ostream& out) {
    std::ostringstream line;
    line << marker << ' ' << inspection.release << ' ' << inspection.program << ' ' << inspection.hasMpi << ' '
         << inspection.modelBytes << ' ' << inspection.freeBytes << ' ' << std::quoted(inspection.modelProblem) << ' '
         << std::quoted(inspection.enclosureProblem) << ' ' << std::quoted(inspection.tunnelProblem) << ' '
         << inspection.readBytes;
    if (inspection.model)
        line << ' ' << *inspection.model;
    if (!(out << line.str() << lineEnd << std::flush))
        throw Cancelled();
}

} // namespace

std::string thisRelease() {
    return fmt::format("{}/{}", PARLOR_VERSION, protocolVersion);
}

void inspectThisHost(const std::filesystem::path& model, std::ostream& out) {
    Inspection inspection;
    inspection.release = thisRelease();
    inspection.program = checksumOf(MappedFile(thisProgram()), [](std::size_t) {});
    inspection.hasMpi = findProgram("mpirun").has_value();
    inspection.freeBytes = freeMemory();
    inspection.enclosureProblem = problemOf([] { tryEnclosure(false); });
    inspection.tunnelProblem = problemOf([] { tryEnclosure(true); });
    inspection.modelProblem = problemOf([&] {
        const auto files = filesOf(model);
        for (const auto& file : files)
            inspection.modelBytes += file->bytes().size();
        writeLine(inspection, out);

        auto lastLine = std::chrono::steady_clock::now();
        std::vector<std::uint64_t> sums;
        sums.reserve(files.size());
        for (const auto& file : files)
            sums.push_back(checksumOf(*file, [&](std::size_t bytes) {
                inspection.readBytes += bytes;
                if (const auto now = std::chrono::steady_clock::now(); now - lastLine > 200ms) {
                    lastLine = now;
                    writeLine(inspection, out);
                }
            }));
        inspection.readBytes = inspection.modelBytes;
        inspection.model = XXH3_64bits(sums.data(), std::span(sums).size_bytes());
    });
    writeLine(inspection, out);
}

std::optional<Inspection> findInspection(const std::string& output) {
    // The last line may still be on its way. Another release's ends otherwise, and only its first word need make sense.
    const std::size_t end = output.rfind(lineEnd);
    const std::size_t start = output.rfind(marker, end);
    if (start == std::string::npos)
        return std::nullopt;
    Inspection inspection;
    std::istringstream line(output.substr(start + marker.size()));
    line >> inspection.release;
    if (end == std::string::npos && (line.eof() || inspection.release == thisRelease()))
        return std::nullopt;
    line >> inspection.program >> inspection.hasMpi >> inspection.modelBytes >> inspection.freeBytes >>
        std::quoted(inspection.modelProblem) >> std::quoted(inspection.enclosureProblem) >>
        std::quoted(inspection.tunnelProblem) >> inspection.readBytes;
    if (std::uint64_t sum = 0; line >> sum)
        inspection.model = sum;
    return inspection;
}

} // namespace parlor::cluster
