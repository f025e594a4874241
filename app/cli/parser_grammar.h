#pragma once

#include "app/cli/completion.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <sstream>

/// Reads off the parser what Tab may offer, so that the two cannot differ. Only main.cpp includes it.
namespace parlor::cli {

/// A positional argument's name says what it takes, as does an option's type_name(), or a name that ends in "-model".
inline Parameter parameterOf(const CLI::Option& option) {
    Parameter parameter;
    for (const std::string& name : option.get_snames())
        parameter.names.push_back("-" + name);
    for (const std::string& name : option.get_lnames())
        parameter.names.push_back("--" + name);
    parameter.description = option.get_description();
    parameter.valueCount = option.get_items_expected_min();

    // Such as "TEXT:{auto,off}".
    const std::string type = option.get_type_name();
    const std::string kind = parameter.names.empty() ? option.get_name() : type.substr(0, type.find(':'));
    if (kind == "MODEL" || option.get_name().ends_with("-model"))
        parameter.value = Parameter::Value::Model;
    else if (kind == "FILE")
        parameter.value = Parameter::Value::File;
    else if (kind == "NAME" && parameter.names.empty())
        parameter.value = Parameter::Value::Download;
    if (const std::size_t open = type.find('{'); open != std::string::npos) {
        std::istringstream choices(type.substr(open + 1, type.find('}') - open - 1));
        for (std::string choice; std::getline(choices, choice, ',');)
            parameter.choices.push_back(choice);
    }
    return parameter;
}

inline Grammar grammarOf(const CLI::App& command) {
    Grammar grammar{command.get_name(), command.get_description(), {}, {}};
    for (const CLI::Option* option : command.get_options())
        grammar.parameters.push_back(parameterOf(*option));
    for (const CLI::App* inner : command.get_subcommands([](const CLI::App*) { return true; })) {
        Grammar part = grammarOf(*inner);
        if (!part.name.empty()) {
            grammar.commands.push_back(std::move(part));
            continue;
        }
        // A group of options, which repeats --help.
        for (const Parameter& parameter : part.parameters)
            if (parameter.names.empty() ||
                std::ranges::count(grammar.parameters, parameter.names, &Parameter::names) == 0)
                grammar.parameters.push_back(parameter);
    }
    return grammar;
}

} // namespace parlor::cli
