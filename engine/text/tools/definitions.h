#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <string>

namespace parlor {

/// A JSON list of one function with a string called "text", such as every template takes.
std::string sampleTools(const std::string& name);

/// Templates read schemas with little care, and fail on some valid ones. This gives a list of tools as it is if `takes`
/// accepts that. Otherwise it rewrites each tool that is refused, as little as will do and with its meaning kept.
nlohmann::ordered_json suitDefinitions(const nlohmann::ordered_json& definitions,
                                       const std::function<bool(const nlohmann::ordered_json&)>& takes);

} // namespace parlor
