#include "engine/base/system/file_identity.h"

#include <sys/stat.h>

namespace parlor {

std::optional<FileIdentity> identityOf(const std::filesystem::path& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0)
        return std::nullopt;
    return FileIdentity{status.st_dev, status.st_ino};
}

} // namespace parlor
