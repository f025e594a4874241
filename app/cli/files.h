#pragma once

#include "engine/base/token.h"

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <string>
#include <vector>

/// The commands' input and output. A name of "-" is standard input, and every Error names the file.
namespace parlor::cli {

/// What a message calls the file.
std::string label(const std::string& name);

/// Without a byte-order mark.
std::string readText(const std::string& name);

/// Reads a JSON array. `ofWhat` names its items in the error for a file that holds anything else.
nlohmann::ordered_json readArray(const std::string& name, std::string_view ofWhat);

std::vector<Token> readTokens(const std::string& name);
void checkVocabulary(const std::string& name, const std::vector<Token>& tokens, int vocabulary);

/// Calls `encode` on the file's text.
std::vector<Token> encodeFile(const std::string& name,
                              const std::function<std::vector<Token>(std::string_view)>& encode);

void printJson(const nlohmann::ordered_json& value);

} // namespace parlor::cli
