#pragma once

#include "engine/base/error.h"

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

namespace parlor {

/// A whole file, read-only, in the address space. Throws an Error that names the file. If the file is cut short or its
/// disk goes, the bytes turn to zeros, where reading them would otherwise kill the process. On Windows, nobody can
/// write to the file meanwhile.
class MappedFile {
public:
    explicit MappedFile(std::filesystem::path path);
    ~MappedFile();
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::span<const std::byte> bytes() const { return bytes_; }
    std::string_view text() const { return {reinterpret_cast<const char*>(bytes_.data()), bytes_.size()}; }

    /// Tells this file, as it was opened, from any other and from itself after any change. It can serve as a file's
    /// name.
    std::string stamp() const;

    /// Reads a part from the disk now, rather than at its first use.
    void preload(std::span<const std::byte> part) const;

    /// Stops holding a part, and a little around it, in this process's memory. It stays readable.
    void release(std::span<const std::byte> part) const;

    /// Throws FileChanged unless all that has been read so far was the file as it was opened. One that has only been
    /// renamed, deleted or replaced by another keeps its bytes.
    void checkUnchanged() const;

private:
    struct Watch;

    std::filesystem::path path_;
    std::unique_ptr<Watch> watch_;
    std::span<const std::byte> bytes_;
};

} // namespace parlor
