#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace parlor::server {

struct LibraryModel {
    std::string name; ///< As `parlor-cli list` shows it.
    std::filesystem::path path;
    bool mayRun = true; ///< False if it is known not to.
};

/// The models on this computer. It reads folders and no model, and any thread may call it while there is a
/// QCoreApplication.
std::vector<LibraryModel> libraryModels();

} // namespace parlor::server
