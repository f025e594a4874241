#include "engine/base/system/private_file.h"

#include "engine/base/fail.h"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>

namespace parlor {

PrivateFile::PrivateFile(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600)) {
    if (descriptor_ < 0)
        refuse();
}

PrivateFile::~PrivateFile() {
    close(descriptor_);
}

bool PrivateFile::read(std::uint64_t offset, std::span<std::byte> bytes) const noexcept {
    return pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)) == std::ssize(bytes);
}

void PrivateFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (written <= 0)
            refuse();
        offset += written;
        bytes = bytes.subspan(written);
    }
}

void PrivateFile::truncate(std::uint64_t size) {
    if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0)
        refuse();
}

void PrivateFile::refuse() const {
    fail("{} cannot be written: {}.", path_, std::generic_category().message(errno));
}

} // namespace parlor
