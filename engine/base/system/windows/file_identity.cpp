#include "engine/base/system/file_identity.h"

#include "engine/base/system/windows/win32.h"

namespace parlor {

std::optional<FileIdentity> identityOf(const std::filesystem::path& file) {
    const win32::Handle opened = win32::openFile(file, 0, win32::shareAll, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    BY_HANDLE_FILE_INFORMATION status{};
    if (!opened || GetFileInformationByHandle(opened.get(), &status) == 0)
        return std::nullopt;
    return FileIdentity{status.dwVolumeSerialNumber, std::uint64_t{status.nFileIndexHigh} << 32 | status.nFileIndexLow};
}

} // namespace parlor
