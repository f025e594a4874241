#include "engine/base/system/linux/surroundings.h"

#include "engine/base/system/process.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>
#include <vector>

namespace parlor {

std::filesystem::path userCacheFolder() {
    if (const char* chosen = std::getenv("XDG_CACHE_HOME"); chosen != nullptr && *chosen == '/')
        return chosen;
    const char* home = std::getenv("HOME");
    return home != nullptr && *home == '/' ? std::filesystem::path(home) / ".cache" : std::filesystem::path();
}

std::optional<std::filesystem::path> findProgram(const std::string& name) {
    const char* path = std::getenv("PATH");
    std::istringstream folders(path != nullptr ? path : "");
    std::string folder = thisProgram().parent_path();
    do {
        if (auto program = std::filesystem::path(folder) / name;
            program.is_absolute() && access(program.c_str(), X_OK) == 0)
            return program;
    } while (std::getline(folders, folder, ':'));
    return std::nullopt;
}

void nameThisProcess(const char* name) {
    prctl(PR_SET_NAME, name);
}

void setVariable(const char* name, const char* value) {
    setenv(name, value, 1);
}

void unsetVariables(std::string_view prefix) {
    std::vector<std::string> names;
    for (char** entry = environ; *entry != nullptr; ++entry)
        if (const std::string_view variable = *entry; variable.starts_with(prefix))
            names.emplace_back(variable.substr(0, variable.find('=')));
    for (const std::string& name : names)
        unsetenv(name.c_str());
}

} // namespace parlor
