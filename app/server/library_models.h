#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace parlor::server {

struct LibraryModel {
    std::string name; ///< As `parlor-cli list` shows it.
    std::filesystem::path path;
};

/// The models on this computer, but for those known not to run. It reads folders and no model, and any thread may call
/// it while there is a QCoreApplication.
std::vector<LibraryModel> libraryModels();

} // namespace parlor::server
