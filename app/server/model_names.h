#pragma once

#include "app/server/api_error.h"

#include <filesystem>
#include <optional>
#include <vector>

namespace parlor::server {

struct LibraryModel {
    enum class Kind { Chat, Embedding, Ranking, Unusable };

    std::string name;                ///< As `parlor-cli list` shows it.
    std::filesystem::path path = {}; ///< Empty for the one that is loaded.
    Kind kind = Kind::Chat;          ///< Also if it has yet to be checked.
    std::uint64_t bytes = 0;
    std::int64_t changed = 0;      ///< In milliseconds since 1970.
    std::string architecture = {}; ///< This and the rest may be unknown.
    std::string quantization = {};
    std::uint64_t parameters = 0;
    bool isFolder = false;
};

/// The model that a client means by a name, however it has spelt that. The loaded one has an empty path. Empty if the
/// name is like no model's. Throws an ApiError with the candidates if it is like some, and does not tell which.
std::optional<LibraryModel> findModel(const std::string& name, const std::string& loaded,
                                      const std::vector<LibraryModel>& library);

ApiError modelNotFound(const std::string& name, const std::vector<LibraryModel>& candidates);

} // namespace parlor::server
