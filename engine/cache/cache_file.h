#pragma once

#include "engine/base/system/private_file.h"
#include "engine/base/thread_pool.h"
#include "engine/cache/image.h"

#include <array>
#include <map>
#include <optional>
#include <stop_token>
#include <string_view>

namespace parlor {

/// A cache on the disk.
///
///     │ header │ blocks … │ manifest │ blocks that have changed since … │ newer manifest │
///
/// A block is known by its hash, so only new ones are appended, and none is taken for another. The header names the
/// newest manifest and is written last: a write that is cut short leaves the cache that was there before, or none.
class CacheFile {
public:
    /// `key` spells out all that the blocks depend on. A file with another key counts as empty, and is written over.
    CacheFile(std::filesystem::path path, std::string_view key);

    const std::filesystem::path& path() const { return file_.path(); }

    /// Of the cache that the file holds, if it holds one.
    const std::optional<Outline>& outline() const { return outline_; }

    /// Fills the outline's blocks. Returns false if it was stopped, or if the file is damaged, which empties it. No
    /// byte reaches a block before it has been checked.
    bool read(std::span<const Block> blocks, ThreadPool& pool, const std::stop_token& stop);

    /// The blocks must stay as they are until writeSome() returns true, or this is called again. Throws an Error if
    /// they need a file of more than `mostBytes`.
    void beginWriting(Outline outline, std::vector<Block> blocks, std::uint64_t mostBytes);

    /// Takes a few milliseconds. Returns whether the file now holds the whole cache.
    bool writeSome();

    void clear();

private:
    using Hash = std::array<std::uint64_t, 2>;

    struct Extent {
        std::uint64_t offset = 0;
        std::uint64_t size = 0;
        Hash hash = {};
    };

    struct Header {
        std::array<char, 8> magic;
        std::uint64_t version;
        Hash key;
        Extent manifest;
    };

    struct Writing {
        Outline outline;
        std::vector<Block> blocks;
        std::uint64_t mostBytes = 0;
        std::vector<Extent> done = {};
    };

    static Hash hashOf(std::span<const std::byte> bytes);
    Header headerFor(const Extent& manifest) const;
    bool readChecked(const Extent& extent, std::span<std::byte> bytes) const;
    void readManifest();
    Extent append(std::span<const std::byte> bytes, const Hash& hash);
    void finishWriting();

    PrivateFile file_;
    Hash key_;
    std::optional<Outline> outline_;
    std::vector<Extent> extents_;  ///< Of the outline's blocks.
    std::map<Hash, Extent> known_; ///< Blocks in the file that need not be written again.
    std::uint64_t end_ = sizeof(Header);
    Writing writing_;
};

} // namespace parlor
