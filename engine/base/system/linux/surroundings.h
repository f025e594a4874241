#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

/// What the hosts of a cluster need of their processes.
namespace parlor {

/// Beside this program, or else on the PATH.
std::optional<std::filesystem::path> findProgram(const std::string& name);

/// Such as ~/.cache. Empty for a user without a home.
std::filesystem::path userCacheFolder();

/// Renames this process, and those that it forks, for `ps` and `top`.
void nameThisProcess(const char* name);

void setVariable(const char* name, const char* value);
/// Takes the variables whose names start so out of the environment.
void unsetVariables(std::string_view prefix);

} // namespace parlor
