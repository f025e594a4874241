#pragma once

#include <filesystem>

namespace parlor {

/// Such as ~/.cache. Empty for a user without a home.
std::filesystem::path userCacheFolder();

/// Starts this program again in place, with one more environment variable. Returns only if that fails.
void restartWithVariable(char** argv, const char* name, const char* value);

} // namespace parlor
