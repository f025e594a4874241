#include "tests/support/full_disk.h"

#include <QFileInfo>

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <filesystem>
#include <mutex>
#include <set>

namespace parlor::test {
namespace {

std::atomic<bool> isWatching = false;
std::mutex diskMutex;
std::string watchedFolder;
int callsLeft = 0;
std::set<std::string> unsynced;

enum class Call { Write, Sync, Rename };

bool refuses(Call call, const std::filesystem::path& path) {
    std::error_code missing;
    const std::string file = weakly_canonical(path, missing);
    const std::scoped_lock lock(diskMutex);
    if (!(file + '/').starts_with(watchedFolder))
        return false;
    if (--callsLeft < 0) {
        errno = ENOSPC;
        return true;
    }
    if (call == Call::Write)
        unsynced.insert(file);
    else if (call == Call::Sync)
        unsynced.erase(file);
    return false;
}

bool refuses(Call call, int descriptor) {
    return isWatching && refuses(call, "/proc/self/fd/" + std::to_string(descriptor));
}

} // namespace

FullDisk::FullDisk(const QString& folder, int allowed) {
    const std::scoped_lock lock(diskMutex);
    watchedFolder = QFileInfo(folder).canonicalFilePath().toStdString() + '/';
    callsLeft = allowed;
    unsynced.clear();
    isWatching = true;
}

FullDisk::~FullDisk() {
    isWatching = false;
}

bool FullDisk::hasRefused() const {
    const std::scoped_lock lock(diskMutex);
    return callsLeft < 0;
}

bool FullDisk::hasUnsynced(const QString& ending) const {
    const std::scoped_lock lock(diskMutex);
    return std::ranges::any_of(unsynced, [&](const std::string& file) { return file.ends_with(ending.toStdString()); });
}

} // namespace parlor::test

using parlor::test::Call;
using parlor::test::isWatching;
using parlor::test::refuses;

// These stand in for the C library's functions throughout the program.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t write(int descriptor, const void* bytes, size_t size) {
    return refuses(Call::Write, descriptor) ? -1 : syscall(SYS_write, descriptor, bytes, size);
}

ssize_t pwrite64(int descriptor, const void* bytes, size_t size, off64_t offset) {
    return refuses(Call::Write, descriptor) ? -1 : syscall(SYS_pwrite64, descriptor, bytes, size, offset);
}

ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset) {
    return pwrite64(descriptor, bytes, size, offset);
}

int ftruncate64(int descriptor, off64_t size) noexcept {
    return refuses(Call::Write, descriptor) ? -1 : static_cast<int>(syscall(SYS_ftruncate, descriptor, size));
}

int ftruncate(int descriptor, off_t size) noexcept {
    return ftruncate64(descriptor, size);
}

int fsync(int descriptor) {
    return refuses(Call::Sync, descriptor) ? -1 : static_cast<int>(syscall(SYS_fsync, descriptor));
}

int fdatasync(int descriptor) {
    return fsync(descriptor);
}

int renameat2(int fromFolder, const char* from, int toFolder, const char* to, unsigned flags) noexcept {
    if (isWatching && refuses(Call::Rename, to))
        return -1;
    return static_cast<int>(syscall(SYS_renameat2, fromFolder, from, toFolder, to, flags));
}

int rename(const char* from, const char* to) noexcept {
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
