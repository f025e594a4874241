#include "engine/base/process.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>

namespace parlor {

std::filesystem::path userCacheFolder() {
    if (const char* chosen = std::getenv("XDG_CACHE_HOME"); chosen != nullptr && *chosen == '/')
        return chosen;
    const char* home = std::getenv("HOME");
    return home != nullptr && *home == '/' ? std::filesystem::path(home) / ".cache" : std::filesystem::path();
}

void restartWithVariable(char** argv, const char* name, const char* value) {
    // By its real path, or the process would be listed as "exe".
    std::error_code error;
    const auto program = std::filesystem::read_symlink("/proc/self/exe", error);
    if (!error && setenv(name, value, 1) == 0)
        execv(program.c_str(), argv);
}

} // namespace parlor
