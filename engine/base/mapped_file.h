#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>

namespace parlor {

/// A whole file, read-only, in the address space. Throws an Error that names the file.
class MappedFile {
public:
    explicit MappedFile(std::filesystem::path path);
    ~MappedFile();
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::span<const std::byte> bytes() const { return bytes_; }
    std::string_view text() const { return {reinterpret_cast<const char*>(bytes_.data()), bytes_.size()}; }

    /// Reads a part from the disk now, rather than at its first use.
    void preload(std::span<const std::byte> part) const;

    /// Stops holding a part, and a little around it, in this process's memory. It stays readable.
    void release(std::span<const std::byte> part) const;

private:
    std::filesystem::path path_;
    std::span<const std::byte> bytes_;
};

} // namespace parlor
