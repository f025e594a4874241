#include "engine/cache/cache_file.h"

#include "engine/base/fail.h"
#include "engine/base/system/memory.h"
#include "engine/base/system/pages.h"

#include <xxhash.h>

#include <algorithm>
#include <cstring>

namespace parlor {
namespace {

constexpr std::uint64_t fileVersion = 1;
constexpr std::size_t bytesPerStep = 8'000'000;
constexpr std::size_t numbersPerExtent = 4;
constexpr std::size_t maxManifestBytes = 128'000'000;

std::size_t sizeOf(const Block& block) {
    std::size_t size = 0;
    for (const auto piece : block)
        size += piece.size();
    return size;
}

/// A manifest is a list of the outline's numbers, then a count and the extents.
std::uint64_t manifestBytes(const Outline& outline, std::size_t blocks) {
    return (2 + outline.numbers().size() + numbersPerExtent * blocks) * sizeof(std::uint64_t);
}

} // namespace

CacheFile::CacheFile(std::filesystem::path path, std::string_view key)
    : file_(std::move(path)), key_(hashOf(std::as_bytes(std::span(key)))) {
    readManifest();
}

CacheFile::Hash CacheFile::hashOf(std::span<const std::byte> bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return {hash.low64, hash.high64};
}

CacheFile::Header CacheFile::headerFor(const Extent& manifest) const {
    return {{'P', 'a', 'r', 'l', 'o', 'r', 'K', 'V'}, fileVersion, key_, manifest};
}

bool CacheFile::readChecked(const Extent& extent, std::span<std::byte> bytes) const {
    return bytes.size() == extent.size && file_.read(extent.offset, bytes) && hashOf(bytes) == extent.hash;
}

void CacheFile::readManifest() try {
    Header header{};
    if (!file_.read(0, std::as_writable_bytes(std::span(&header, 1))))
        return;
    const Extent& where = header.manifest;
    const Header expected = headerFor(where);
    std::error_code missing;
    if (std::memcmp(&header, &expected, sizeof header) != 0 ||
        where.size > std::min<std::uint64_t>(maxManifestBytes, std::filesystem::file_size(path(), missing)) || missing)
        return;
    std::vector<std::uint64_t> numbers(where.size / sizeof(std::uint64_t));
    if (!readChecked(where, std::as_writable_bytes(std::span(numbers))))
        return;

    Outline manifest(std::move(numbers));
    outline_.emplace(manifest.takeList<std::uint64_t>());
    extents_.resize(manifest.take(manifest.remaining() / numbersPerExtent + 1));
    for (Extent& extent : extents_) {
        extent = {manifest.take(), manifest.take(), {manifest.take(), manifest.take()}};
        known_[extent.hash] = extent;
    }
    end_ = where.offset + where.size;
} catch (const Error&) {
    // Like any other damage, a manifest that makes no sense leaves the file to be written over.
    outline_.reset();
    extents_.clear();
    known_.clear();
}

bool CacheFile::read(std::span<const Block> blocks, ThreadPool& pool, const std::stop_token& stop) {
    std::size_t largest = 0;
    for (const Block& block : blocks)
        largest = std::max(largest, sizeOf(block));
    const Pages buffers(largest * pool.size());
    std::atomic<bool> damaged = blocks.size() != extents_.size();
    pool.forEach(blocks.size(), [&](std::size_t index, std::size_t worker) {
        if (damaged || stop.stop_requested())
            return;
        std::byte* from = buffers.data() + worker * largest;
        if (!readChecked(extents_[index], {from, sizeOf(blocks[index])})) {
            damaged = true;
            return;
        }
        for (const auto piece : blocks[index]) {
            std::memcpy(piece.data(), from, piece.size());
            from += piece.size();
        }
    });
    if (damaged)
        clear();
    return !damaged && !stop.stop_requested();
}

void CacheFile::beginWriting(Outline outline, std::vector<Block> blocks, std::uint64_t mostBytes) {
    const std::uint64_t manifest = manifestBytes(outline, blocks.size());
    std::uint64_t needed = sizeof(Header) + manifest;
    for (const Block& block : blocks)
        needed += sizeOf(block);
    if (needed > mostBytes)
        fail("The cache takes {}, and its file may take only {}.", describeBytes(needed), describeBytes(mostBytes));

    // Over half is then dead, such as pages that the ring has turned over. Starting anew needs no room for two files.
    if (known_.empty() || end_ > 2 * needed || end_ + manifest > mostBytes)
        clear();
    else
        file_.truncate(end_);
    writing_ = {std::move(outline), std::move(blocks), mostBytes - manifest};
}

bool CacheFile::writeSome() {
    std::vector<std::byte> bytes;
    for (std::size_t handled = 0; writing_.done.size() < writing_.blocks.size(); handled += bytes.size()) {
        if (handled >= bytesPerStep)
            return false;
        bytes.clear();
        for (const auto piece : writing_.blocks[writing_.done.size()])
            bytes.insert(bytes.end(), piece.begin(), piece.end());
        const Hash hash = hashOf(bytes);
        if (const auto known = known_.find(hash); known != known_.end()) {
            writing_.done.push_back(known->second);
        } else if (end_ + bytes.size() <= writing_.mostBytes) {
            writing_.done.push_back(append(bytes, hash));
            known_[hash] = writing_.done.back();
        } else {
            clear();
        }
    }
    finishWriting();
    return true;
}

void CacheFile::finishWriting() {
    if (outline_ && outline_->numbers() == writing_.outline.numbers() &&
        std::ranges::equal(extents_, writing_.done, {}, &Extent::hash, &Extent::hash))
        return;
    Outline manifest;
    manifest.putList(writing_.outline.numbers());
    manifest.put(writing_.done.size());
    for (const Extent& extent : writing_.done)
        for (const std::uint64_t number : {extent.offset, extent.size, extent.hash[0], extent.hash[1]})
            manifest.put(number);
    const auto bytes = std::as_bytes(std::span(manifest.numbers()));
    const Header header = headerFor(append(bytes, hashOf(bytes)));
    // There is no sync. After a power cut the header may name what never reached the disk, which the hashes show.
    file_.write(0, std::as_bytes(std::span(&header, 1)));
    outline_ = writing_.outline;
    extents_ = writing_.done;
}

CacheFile::Extent CacheFile::append(std::span<const std::byte> bytes, const Hash& hash) {
    try {
        file_.write(end_, bytes);
    } catch (const Error&) {
        clear(); // The disk is likely full, and the chats themselves need the room more.
        throw;
    }
    return {std::exchange(end_, end_ + bytes.size()), bytes.size(), hash};
}

void CacheFile::clear() {
    outline_.reset();
    extents_.clear();
    known_.clear();
    writing_.done.clear();
    end_ = sizeof(Header);
    file_.truncate(0);
}

} // namespace parlor
