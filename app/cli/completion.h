#pragma once

#include <span>
#include <string>
#include <vector>

/// What the scripts of packaging/completions ask for when Tab is pressed.
namespace parlor::cli {

/// The first argument of such a request. The command line's other words follow, unquoted, up to the cursor.
constexpr std::string_view completionRequest = "__complete";

struct Parameter {
    enum class Value { Other, File, Model, Download };

    std::vector<std::string> names; ///< With their dashes. None, if it is known by its position.
    std::string description;
    int valueCount = 0;
    Value value = Value::Other;
    std::vector<std::string> choices;
};

struct Grammar {
    std::string name;
    std::string description;
    std::vector<Parameter> parameters;
    std::vector<Grammar> commands;
};

/// Prints "files" if the last word may be a path, or else "words". Then comes a line for each other thing that may
/// stand there, with a tab before any description. The shell picks those that match. For --option=value, they are the
/// values.
void printCompletions(const Grammar& program, std::span<const std::string> words);

} // namespace parlor::cli
