#pragma once

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <string>

/// This process and its surroundings.
namespace parlor {

std::filesystem::path thisProgram();
std::string thisHostName();
/// In this process's time zone.
std::tm localTime(std::time_t time);

/// Starts this program again in place, with one more environment variable. Returns only if that fails.
void restartWithVariable(char** argv, const char* name, const char* value);

/// Has the programs that this one starts not inherit a socket.
void keepFromChildren(std::uintptr_t socket);
/// Lets a socket take a port that was closed a moment ago, but none that is in use.
void allowRecentPort(std::uintptr_t socket);

} // namespace parlor
