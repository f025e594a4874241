#pragma once

#include <filesystem>
#include <vector>

namespace parlor {

/// The folders of this process's control group (version 2) and of those above it. `root` holds the system's proc and
/// sys folders.
std::vector<std::filesystem::path> controlGroups(const std::filesystem::path& root);

} // namespace parlor
