#include "app/cli/model_options.h"
#include "app/cli/streaming.h"
#include "engine/base/terminal.h"

#include <editline/readline.h>

#include <clocale>
#include <iostream>

namespace parlor::cli {
namespace {

/// A line of standard input, or at a terminal all the lines that were pasted together. Nothing at its end.
std::optional<std::string> readMessage() {
    std::string text;
    if (!inputIsTerminal()) {
        if (!std::getline(std::cin, text))
            return std::nullopt;
        return text.substr(0, text.find_last_not_of('\r') + 1);
    }
    std::cout << '\n';
    for (const char* prompt = "> ";; prompt = "  ") {
        const std::unique_ptr<char, void (*)(void*)> line(readline(prompt), std::free);
        if (!line)
            return std::nullopt;
        text += line.get();
        if (!moreInputFollows())
            break;
        text += '\n';
    }
    add_history(text.c_str());
    return text;
}

} // namespace

void chat(const Arguments& arguments) {
    std::setlocale(LC_CTYPE, ""); // For libedit, which otherwise drops all but ASCII.
    rl_initialize();
    rl_bind_key('\t', rl_insert); // Pasted code has tabs.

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
    while (const auto text = readMessage()) {
        if (*text == "/new")
            messages = opening;
        if (text->empty() || *text == "/new")
            continue;
        messages.push_back({"user", *text});
        try {
            session.startChat(messages, options, templating);
        } catch (const Error& error) {
            if (!inputIsTerminal())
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
