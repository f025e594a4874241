#include "app/cli/chat_tools.h"

#include "app/cli/console.h"
#include "app/cli/files.h"
#include "app/cli/model_options.h"
#include "app/tools/built_in.h"
#include "engine/base/fail.h"
#include "engine/base/system/terminal.h"

#include <iostream>

namespace parlor::cli {
namespace {

/// Even in a full context, which then wraps.
constexpr int leastResultTokens = 64;
constexpr qsizetype shownResultLength = 300;

/// Empty at the end of the input, or after the stop.
QString readAnswer(const std::stop_token& stop) {
    // A read would go on through Ctrl+C.
    while (!stop.stop_requested() && !moreInputFollows() && inputIsTerminal()) {
    }
    std::string line;
    if (!stop.stop_requested() && !std::getline(std::cin, line)) {
        std::cin.clear();
        std::clearerr(stdin);
    }
    return QString::fromStdString(line).trimmed().toLower();
}

/// Only a user's message can have pictures.
Message messageOfPictures(const std::vector<app::ToolResult>& results) {
    Message message{"user", "These are the pictures in the tools' results."};
    for (const app::ToolResult& result : results)
        for (const app::PictureFile& picture : result.pictures)
            try {
                // A damaged one would otherwise end the reply.
                picture.decode({64, 64});
                message.pictures.push_back(picture.forModel(Detail::Standard));
            } catch (const app::BadPicture& error) {
                printNotices({fmt::format("A picture is left out. {}", error.what())});
            }
    return message;
}

} // namespace

ChatTools::ChatTools(const Arguments& arguments) : session_(arguments.mcpFile) {
    for (const std::string& name : arguments.allowedTools)
        allowed_ << QString::fromStdString(name);
    definitions();
    for (const QString& name : std::as_const(allowed_))
        if (std::ranges::count(offered_, name, &app::Tool::name) == 0)
            fail("--allow-tool: there is no tool named \"{}\". calculate and current_time are built in, and "
                 "parlor-cli tools lists those of --mcp.",
                 name.toStdString());
    if (offered_.isEmpty())
        fail("{} gives no tool.", label(arguments.mcpFile));
}

std::string ChatTools::definitions() {
    const app::ToolServers::Listing listing = session_.list();
    for (const QString& problem : listing.problems)
        if (!shownProblems_.contains(problem))
            printNotices({harmless(problem)});
    shownProblems_ = listing.problems;
    offered_ = app::builtInTools();
    offered_.removeIf([this](const app::Tool& tool) { return !allowed_.contains(tool.name); });
    offered_ << listing.tools;
    return app::definitionsOf(offered_);
}

std::vector<app::ToolResult> ChatTools::run(const std::vector<ToolCall>& calls, const std::stop_token& stop) {
    std::vector<app::ToolResult> results;
    for (const ToolCall& call : calls) {
        const app::ToolResult& result = results.emplace_back(runOne(call, stop));
        std::cerr << (result.isError ? "  Error: " : "  Result: ") << harmless(result.text.left(shownResultLength))
                  << (result.text.size() > shownResultLength ? "…\n" : "\n");
    }
    return results;
}

app::ToolResult ChatTools::runOne(const ToolCall& call, const std::stop_token& stop) {
    const QString name = QString::fromStdString(call.name);
    const auto tool = std::ranges::find(offered_, name, &app::Tool::name);
    const bool isKnown = tool != offered_.end();
    std::cerr << fmt::format("Tool: {}{} {}\n", harmless(name),
                             isKnown && !tool->server.isEmpty() ? " (" + harmless(tool->server) + ")" : "",
                             harmless(QString::fromStdString(call.arguments)));
    if (!isKnown)
        return {"There is no tool named \"" + name + "\".", {}, true};
    if (stop.stop_requested() || !mayRun(*tool, stop))
        return {"The user did not allow this call, so it was not run.", {}, true};
    return session_.call(*tool, call.arguments, stop);
}

bool ChatTools::mayRun(const app::Tool& tool, const std::stop_token& stop) {
    if (allowed_.contains(tool.name) || session_.servers().isAlwaysAllowed(tool))
        return true;
    if (!inputIsTerminal()) {
        printNotices(
            {fmt::format("The call is denied, since there is no terminal to ask at. --allow-tool {} allows it.",
                         tool.name.toStdString())});
        return false;
    }
    // What was typed before the call was shown is no answer to it.
    discardTypedInput();
    std::cerr << "Run it? [o]nce, [a]lways in this chat, [D]eny: ";
    const QString answer = readAnswer(stop);
    const bool isAlways = answer == "a" || answer == "always";
    if (isAlways)
        session_.servers().setAlwaysAllowed(tool, true);
    return isAlways || QStringList{"o", "once", "y", "yes"}.contains(answer);
}

std::vector<Message> messagesOfResults(const std::vector<ToolCall>& calls, const std::vector<app::ToolResult>& results,
                                       const ModelInfo& model,
                                       const std::function<int(const std::vector<Message>&)>& roomAfter) {
    std::vector<Message> messages;
    messages.reserve(calls.size() + 1);
    for (const ToolCall& call : calls)
        messages.push_back({.role = "tool", .content = {}, .toolCallId = call.id});
    if (Message pictures = model.eyesight ? messageOfPictures(results) : Message(); !pictures.pictures.empty()) {
        const int room = roomAfter(messages);
        messages.push_back(std::move(pictures));
        if (roomAfter(messages) < room / 4) {
            messages.pop_back();
            printNotices({"The context has no room for the tools' pictures."});
        }
    }
    const bool showsPictures = messages.size() > calls.size();
    const int share = std::max(leastResultTokens, roomAfter(messages) / 2 / static_cast<int>(calls.size()));
    const auto count = [&model](const QString& text) {
        return static_cast<int>(model.tokenizer ? model.tokenizer->tokenize(text.toStdString()).size() : text.size());
    };
    for (std::size_t index = 0; index < calls.size(); ++index) {
        const app::ToolResult& result = results[index];
        const QString text = app::shortened(result.text, share, count);
        if (text != result.text)
            printNotices({fmt::format("The result of {} is shortened to {} tokens, to fit the context.",
                                      harmless(QString::fromStdString(calls[index].name)), count(text))});
        std::string& content = messages[index].content;
        content = (result.isError ? "Error: " : "") + text.toStdString();
        for (const app::PictureFile& picture : result.pictures)
            content += '\n' + mentionOf(picture) + (showsPictures ? "" : " You cannot see it.");
    }
    return messages;
}

} // namespace parlor::cli
