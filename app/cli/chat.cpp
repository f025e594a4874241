#include "app/cli/line_editor.h"
#include "app/cli/model_options.h"
#include "app/cli/streaming.h"
#include "engine/base/terminal.h"

#include <iostream>

namespace parlor::cli {
namespace {

std::optional<std::string> readPipedLine() {
    std::string text;
    if (!std::getline(std::cin, text))
        return std::nullopt;
    return text.substr(0, text.find_last_not_of('\r') + 1);
}

} // namespace

void chat(const Arguments& arguments) {
    const ChatOptions templating = chatOptions(arguments);
    const auto engine = loadEngine(arguments);
    Session session(*engine, sessionOptions(arguments));
    const ReplyOptions options = replyOptions(arguments, engine->info());
    std::cerr << engine->info().name << " on " << engine->computeDescription()
              << ". /new starts over, Ctrl+C stops a reply, and Ctrl+D quits.\n";

    std::vector<Message> opening;
    if (!arguments.system.empty())
        opening.push_back({"system", arguments.system});
    std::vector<Message> messages = opening;
    std::vector<std::string> shownNotices;
    const auto editor = inputIsTerminal() ? std::make_unique<LineEditor>() : nullptr;
    while (const auto text = editor ? editor->read() : readPipedLine()) {
        if (*text == "/new")
            messages = opening;
        if (text->empty() || *text == "/new")
            continue;
        messages.push_back({"user", *text});
        try {
            namingTemplateFile(arguments, [&] { session.startChat(messages, options, templating); });
        } catch (const Error& error) {
            if (!editor)
                throw;
            std::cerr << error.what() << '\n';
            messages.pop_back();
            continue;
        }
        if (session.progress().notices != shownNotices)
            printNotices(shownNotices = session.progress().notices);
        const FinishedReply reply = finishReply(session, true);
        printSummary(session, reply.reason);
        messages.push_back(reply.message);
    }
}

} // namespace parlor::cli
