#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

/// This process and its surroundings.
namespace parlor {

std::filesystem::path thisProgram();
std::string thisHostName();

/// Beside this program, or else on the PATH.
std::optional<std::filesystem::path> findProgram(const std::string& name);

/// Such as ~/.cache. Empty for a user without a home.
std::filesystem::path userCacheFolder();

/// Renames this process, and those that it forks, for `ps` and `top`.
void nameThisProcess(const char* name);

void setVariable(const char* name, const char* value);
/// Takes the variables whose names start so out of the environment.
void unsetVariables(std::string_view prefix);

/// Starts this program again in place, with one more environment variable. Returns only if that fails.
void restartWithVariable(char** argv, const char* name, const char* value);

/// Has the programs that this one starts not inherit an open file or socket.
void keepFromChildren(int descriptor);

/// Returns a descriptor that becomes readable when the process is first asked to end, by SIGTERM, SIGINT or SIGHUP.
int watchRequestsToEnd();

} // namespace parlor
