#include "engine/base/system/replace_file.h"

#include "engine/base/fail.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace parlor {
namespace {

[[noreturn]] void refuseWriting(const std::filesystem::path& path, int cause) {
    fail("{} could not be written: {}.", path, std::generic_category().message(cause));
}

/// Unlike canonical(), this follows a link to a file that is yet to be made.
std::filesystem::path behindLinks(std::filesystem::path path) {
    std::error_code notLink;
    for (auto target = read_symlink(path, notLink); !notLink; target = read_symlink(path, notLink))
        path = path.parent_path() / target;
    return path;
}

/// Some file systems cannot sync, and say so with EINVAL.
bool synced(int descriptor) {
    return fsync(descriptor) == 0 || errno == EINVAL;
}

/// The cause of a failure, or 0.
int syncError(const std::filesystem::path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    const int cause = synced(descriptor) ? 0 : errno;
    close(descriptor);
    return cause;
}

} // namespace

FileReplacement::FileReplacement(std::filesystem::path path) : path_(std::move(path)) {
    struct stat status{};
    const bool exists = stat(path_.c_str(), &status) == 0;
    // Renaming would get round a file's own protection.
    if (exists ? access(path_.c_str(), W_OK) != 0 : errno != ENOENT)
        refuseWriting(path_, errno);
    if (exists && !S_ISREG(status.st_mode)) {
        descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    } else {
        target_ = behindLinks("." / path_);
        std::string name = target_.parent_path() / ".parlor-XXXXXX";
        descriptor_ = mkostemp(name.data(), O_CLOEXEC);
        temporary_ = name;
    }
    if (descriptor_ < 0)
        refuseWriting(path_, errno);
}

FileReplacement::~FileReplacement() {
    close(descriptor_);
    if (!temporary_.empty())
        unlink(temporary_.c_str());
}

void FileReplacement::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
        if (written >= 0)
            bytes.remove_prefix(written);
        else if (errno != EINTR)
            refuseWriting(path_, errno);
    }
}

void FileReplacement::commit() {
    if (temporary_.empty())
        return;
    if (!synced(descriptor_) || std::rename(temporary_.c_str(), target_.c_str()) != 0)
        refuseWriting(path_, errno);
    temporary_.clear();
    // A folder may be open to writing alone.
    if (const int cause = syncError(target_.parent_path()); cause != 0 && cause != EACCES)
        refuseWriting(path_, cause);
}

void syncToDisk(const std::filesystem::path& path) {
    if (const int cause = syncError(path); cause != 0)
        refuseWriting(path, cause);
}

void keepPrivate(const std::filesystem::path& path) noexcept {
    struct stat status{};
    if (stat(path.c_str(), &status) == 0 && (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
        chmod(path.c_str(), status.st_mode & S_IRWXU);
}

} // namespace parlor
