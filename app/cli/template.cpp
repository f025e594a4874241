#include "app/cli/files.h"
#include "app/cli/messages.h"
#include "app/cli/model_options.h"
#include "engine/session/chat_template.h"

#include <nlohmann/json.hpp>

#include <iostream>

namespace parlor::cli {
namespace {

ChatTemplate chosenTemplate(const Arguments& arguments, std::string_view source) {
    return arguments.model.empty() ? ChatTemplate(source, arguments.bos, arguments.eos)
                                   : ChatTemplate::ofModel(modelPath(arguments.model), source);
}

} // namespace

void renderTemplate(const Arguments& arguments) {
    const ChatOptions chat = chatOptions(arguments);
    const std::vector<Message> messages = readMessages(arguments, chat, MessagesFor::Rendering);
    std::string text;
    namingTemplateFile(arguments, [&] {
        const ChatTemplate chosen = chosenTemplate(arguments, chat.templateSource);
        if (chosen.isFallback())
            printNotices({"This model has no chat template, so this is a fallback."});
        noteUnusedThinking(arguments, chosen.canToggleThinking());
        text = chosen.render(messages, chat);
    });
    if (arguments.json)
        printJson(text);
    else
        std::cout << text;
}

} // namespace parlor::cli
