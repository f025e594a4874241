#pragma once

#include "app/library/core/discovery.h"

#include <filesystem>

/// The names by which the library's models are shown and asked for.
namespace parlor::app {

/// As `parlor-cli list` prints it. A download goes by the name that `pull` and `rm` take.
QString listedName(const FoundModel& model);

/// The model's own path or, if its file has no telling name, that of a link which has one, where there are links.
QString tellingPath(const FoundModel& model);
/// Likewise, and makes the link.
QString makeTellingPath(const FoundModel& model);

/// What a command line means by a model: the path itself if there is such a file, or else the library's model of that
/// name. Throws an Error if the library has none, or several.
std::filesystem::path locateModel(const std::filesystem::path& pathOrName);

} // namespace parlor::app
