#pragma once

#include <filesystem>
#include <string_view>

/// The one way to write a whole file: a failure or a crash at any point leaves what was there before, and only this
/// user can read the result. Each function throws an Error that names the file and the cause.
namespace parlor {

/// A file that is written under a temporary name. Unless it is committed, it leaves no trace.
class FileReplacement {
public:
    /// A link is followed. A device or a pipe has no contents to keep, and is written directly.
    explicit FileReplacement(std::filesystem::path path);
    ~FileReplacement();
    FileReplacement(const FileReplacement&) = delete;
    FileReplacement& operator=(const FileReplacement&) = delete;

    void write(std::string_view bytes);
    /// When this returns, the file is on the disk under its name.
    void commit();

private:
    std::filesystem::path path_;
    std::filesystem::path target_;
    std::filesystem::path temporary_;
    int descriptor_ = -1;
};

void replaceFile(const std::filesystem::path& path, std::string_view contents);

/// Returns once a file's contents, or a folder's list of names, are on the disk.
void syncToDisk(const std::filesystem::path& path);

/// Makes the folder and its parents where they are missing, and closes the folder itself to other users.
void makePrivateFolder(const std::filesystem::path& folder);

/// Closes a file or a folder to other users, where it exists and its disk allows that.
void keepPrivate(const std::filesystem::path& path) noexcept;

} // namespace parlor
