#include "engine/base/system/private_file.h"

#include "engine/base/fail.h"
#include "engine/base/system/windows/win32.h"

#include <io.h>

#include <algorithm>

namespace parlor {
namespace {

/// Calls ReadFile() or WriteFile() until all the bytes are through, and says whether they are.
template <typename Byte, typename Call>
bool transfer(int descriptor, std::uint64_t offset, std::span<Byte> bytes, Call call) {
    while (!bytes.empty()) {
        OVERLAPPED place{};
        place.Offset = static_cast<DWORD>(offset);
        place.OffsetHigh = static_cast<DWORD>(offset >> 32);
        DWORD done = 0;
        const std::size_t size = std::min(bytes.size(), win32::largestTransfer);
        if (call(win32::handleOf(descriptor), bytes.data(), size, &done, &place) == 0 || done == 0)
            return false;
        offset += done;
        bytes = bytes.subspan(done);
    }
    return true;
}

} // namespace

PrivateFile::PrivateFile(std::filesystem::path path)
    : path_(std::move(path)),
      descriptor_(win32::toDescriptor(win32::openFile(path_, GENERIC_READ | GENERIC_WRITE, win32::shareAll, OPEN_ALWAYS,
                                                      FILE_FLAG_OPEN_REPARSE_POINT))) {
    if (descriptor_ < 0)
        refuse();
}

PrivateFile::~PrivateFile() {
    _close(descriptor_);
}

bool PrivateFile::read(std::uint64_t offset, std::span<std::byte> bytes) const noexcept {
    return transfer(descriptor_, offset, bytes, ReadFile);
}

void PrivateFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
    if (!transfer(descriptor_, offset, bytes, WriteFile))
        refuse();
}

void PrivateFile::truncate(std::uint64_t size) {
    FILE_END_OF_FILE_INFO end{};
    end.EndOfFile.QuadPart = static_cast<LONGLONG>(size);
    if (SetFileInformationByHandle(win32::handleOf(descriptor_), FileEndOfFileInfo, &end, sizeof end) == 0)
        refuse();
}

void PrivateFile::refuse() const {
    fail("{} cannot be written: {}.", path_, win32::describeError());
}

} // namespace parlor
