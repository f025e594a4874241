#pragma once

#include "app/cli/model_options.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <charconv>

/// Keeps the command line from being misread or passed over in silence. Only main.cpp includes it.
namespace parlor::cli {

/// Refuses the values that CLI11 would misread: an empty one (as from an unset variable), "nan", which passes any
/// range, and 010, which it reads as 8.
inline void checkValuesOf(CLI::App& command) {
    const std::set<std::string> texts{"--prompt", "--system", "--bos", "--eos", "MESSAGE"};
    for (CLI::Option* option : command.get_options()) {
        if (option->get_expected_min() == 0 || texts.contains(option->get_name()))
            continue;
        const std::string type = option->get_type_name();
        const auto check = [type](std::string& value) -> std::string {
            if (value.empty())
                return "The value is empty.";
            if (type.starts_with("FLOAT") && value.find_first_of("nN") != std::string::npos)
                return value + " is not a number.";
            if (type.starts_with("INT") || type.starts_with("UINT"))
                while (value.size() > 1 && value[0] == '0' && value[1] >= '0' && value[1] <= '9')
                    value.erase(0, 1);
            return "";
        };
        option->transform(CLI::Validator(check, ""));
    }
    for (CLI::App* inner : command.get_subcommands([](CLI::App*) { return true; }))
        checkValuesOf(*inner);
}

inline void readDevice(const std::string& given, app::DeviceWish& wish) {
    using enum app::DeviceWish::Kind;
    const std::string name = CLI::detail::to_lower(given);
    const std::string_view number = name.starts_with("vulkan:") ? std::string_view(name).substr(7) : "";
    int index = -1;
    if (std::from_chars(number.begin(), number.end(), index).ptr == number.end() && index >= 0)
        wish.index = index;
    else if (name != "auto" && name != "cpu" && name != "vulkan")
        throw CLI::ValidationError("--device", given + " is none of auto, cpu, vulkan and vulkan:N.");
    wish.kind = name == "auto" ? Auto : name == "cpu" ? Cpu : Gpu;
}

/// Says which options have no effect beside the others.
inline void noteUnusedOptions(const CLI::App& command, const Arguments& given) {
    const auto note = [&command](bool applies, std::initializer_list<std::string> names, const char* reason) {
        for (const std::string& name : names)
            if (const CLI::Option* option = command.get_option_no_throw(name); applies && option != nullptr && *option)
                printNotices({fmt::format("{} is unused, since {}.", name, reason)});
    };
    note(command.get_name() == "generate" && given.messagesFile.empty(),
         {"--template", "--thinking", "--template-variables"}, "only --messages goes through a chat template");
    note(!given.model.empty(), {"--bos", "--eos"}, "the model has its own");
    note(!given.speculate, {"--draft"}, "--speculate is off");
    note(given.exact && given.compute != Compute::Blas && given.compute != Compute::Auto, {"--kernels"},
         "--exact takes OpenBLAS");
    note(given.exact && given.session.cache != CacheType::F32, {"--kv"}, "--exact takes f32");
    note(given.outFile == "-", {"--json"}, "the array takes standard output");
    if (const int most = given.session.context / 2; most > 0 && given.session.sinks > most)
        printNotices({fmt::format("--sinks is lowered to {}, which is half of the context.", most)});
}

} // namespace parlor::cli
