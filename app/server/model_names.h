#pragma once

#include "app/server/api_error.h"
#include "app/server/library_models.h"

#include <optional>

namespace parlor::server {

/// The model that a client means by a name, however it has spelt that. The loaded one has an empty path. Empty if the
/// name is like no model's. Throws an ApiError with the candidates if it is like some, and does not tell which.
std::optional<LibraryModel> findModel(const std::string& name, const std::string& loaded,
                                      const std::vector<LibraryModel>& library);

ApiError modelNotFound(const std::string& name, const std::vector<LibraryModel>& candidates);

} // namespace parlor::server
