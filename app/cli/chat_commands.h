#pragma once

#include <string>

namespace parlor::cli {

/// What a line of the terminal's chat asks for.
enum class ChatCommand { Message, Help, New, Continue, Unknown };

/// An unknown one is a slash and a single word, unless that is a path which exists.
ChatCommand chatCommandIn(const std::string& line);

/// The commands and the keys.
std::string chatHelp();

} // namespace parlor::cli
