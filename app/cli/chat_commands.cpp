#include "app/cli/chat_commands.h"

#include "app/cli/console.h"

#include <fmt/core.h>

#include <filesystem>

namespace parlor::cli {
namespace {

struct KnownChatCommand {
    const char* name;
    ChatCommand command;
    const char* description;
};

constexpr KnownChatCommand knownChatCommands[] = {
    {"/new", ChatCommand::New, "Starts over"},
    {"/continue", ChatCommand::Continue, "Goes on with a reply that was cut short"},
    {"/help", ChatCommand::Help, "Shows this"},
};

} // namespace

ChatCommand chatCommandIn(const std::string& line) {
    for (const KnownChatCommand& known : knownChatCommands)
        if (line == known.name)
            return known.command;
    const bool isOneWord = line.starts_with('/') && line.size() > 1 &&
                           line.find_first_not_of("abcdefghijklmnopqrstuvwxyz?", 1) == std::string::npos;
    std::error_code ignored;
    return isOneWord && !std::filesystem::exists(line, ignored) ? ChatCommand::Unknown : ChatCommand::Message;
}

std::string chatHelp() {
    std::string help = "Commands:\n";
    for (const KnownChatCommand& known : knownChatCommands)
        help += fmt::format("  {:11}{}\n", known.name, known.description);
    return help + LineEditor::keys;
}

} // namespace parlor::cli
