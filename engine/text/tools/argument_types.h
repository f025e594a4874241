#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

/// Where a family writes a string as its own bytes, nothing but the schema tells the string 12 from the number.
namespace parlor {

/// Whether a tool's `parameters` name an argument, themselves or through the schemas that they refer to or combine.
bool declaresArgument(const nlohmann::ordered_json& parameters, const std::string& name);

/// Whether they allow an argument a value of this one's type. An argument of which they say nothing may have any.
bool allowsArgument(const nlohmann::ordered_json& parameters, const std::string& name,
                    const nlohmann::ordered_json& value);

/// Whether they may allow it a value of any type but a string.
bool allowsNonString(const nlohmann::ordered_json& parameters, const std::string& name);

} // namespace parlor
