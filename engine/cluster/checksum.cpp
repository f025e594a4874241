#include "engine/cluster/checksum.h"

#include "engine/base/system/linux/surroundings.h"
#include "engine/base/system/replace_file.h"

#include <xxhash.h>

#include <algorithm>
#include <fstream>

namespace parlor::cluster {
namespace {

constexpr std::size_t pieceBytes = 16 << 20;
constexpr std::size_t worthKeeping = 4 * pieceBytes;

std::uint64_t read(const MappedFile& file, const std::function<void(std::size_t)>& onRead) {
    const auto bytes = file.bytes();
    std::uint64_t sum = 0;
    for (std::size_t offset = 0; offset < bytes.size(); offset += pieceBytes) {
        const auto piece = bytes.subspan(offset, std::min(pieceBytes, bytes.size() - offset));
        file.preload(piece);
        sum = XXH3_64bits_withSeed(piece.data(), piece.size(), sum);
        file.release(piece);
        onRead(piece.size());
    }
    file.checkUnchanged();
    return sum;
}

} // namespace

std::uint64_t checksumOf(const MappedFile& file, const std::function<void(std::size_t)>& onRead) {
    if (file.bytes().size() < worthKeeping || userCacheFolder().empty())
        return read(file, onRead);
    const std::filesystem::path kept = userCacheFolder() / "parlor/checksums-1" / file.stamp();
    std::uint64_t sum = 0;
    if (std::ifstream(kept) >> sum)
        return sum;
    sum = read(file, onRead);
    try {
        makePrivateFolder(kept.parent_path());
        replaceFile(kept, std::to_string(sum));
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): the next load reads the file again.
    }
    return sum;
}

} // namespace parlor::cluster
