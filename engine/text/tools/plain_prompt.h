#pragma once

#include "engine/text/turns.h"

#include <nlohmann/json_fwd.hpp>

/// Tools for a model whose template has none, in nothing but system, user and assistant turns.
namespace parlor {

inline constexpr std::string_view plainPromptHeading = "# Tools\n\nYou can call these functions:\n\n";
/// It opens a result. A model that writes it is about to make one up.
inline constexpr std::string_view plainResultTag = "<tool_response>";

/// Adds the definitions, and how to call them, to the system prompt.
void describeTools(std::vector<Turn>& turns, const nlohmann::ordered_json& definitions);

/// Each run of results becomes one turn of the user's.
void giveResultsToUser(std::vector<Turn>& turns);

} // namespace parlor
