#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>

namespace parlor {

/// A file that only this user can read, made if it is missing, and read and written at given offsets. Throws an Error
/// that names the file.
class PrivateFile {
public:
    explicit PrivateFile(std::filesystem::path path);
    ~PrivateFile();
    PrivateFile(const PrivateFile&) = delete;
    PrivateFile& operator=(const PrivateFile&) = delete;

    const std::filesystem::path& path() const { return path_; }

    /// Whether it could fill all of `bytes`. Threads may read at once.
    bool read(std::uint64_t offset, std::span<std::byte> bytes) const noexcept;
    void write(std::uint64_t offset, std::span<const std::byte> bytes);
    void truncate(std::uint64_t size);

private:
    [[noreturn]] void refuse() const;

    std::filesystem::path path_;
    int descriptor_;
};

} // namespace parlor
