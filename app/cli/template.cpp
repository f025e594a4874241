#include "app/cli/files.h"
#include "app/cli/messages.h"
#include "app/cli/model_options.h"
#include "engine/formats/checkpoint.h"
#include "engine/text/chat_format.h"

#include <nlohmann/json.hpp>

#include <iostream>

namespace parlor::cli {
namespace {

ChatFormat formatFor(const Arguments& arguments, std::string_view source) {
    if (arguments.model.empty())
        return {source, arguments.bos, arguments.eos};
    const Checkpoint checkpoint = openCheckpoint(arguments.model, Contents::TextOnly);
    ChatFormat format(checkpoint, Tokenizer(checkpoint), source);
    if (format.isFallback())
        printNotices({"This model has no chat template, so this is a fallback."});
    return format;
}

} // namespace

void renderTemplate(const Arguments& arguments) {
    const ChatOptions chat = chatOptions(arguments);
    const std::vector<Message> messages = readMessages(arguments, chat, MessagesFor::Rendering);
    std::string text;
    namingTemplateFile(arguments, [&] {
        const ChatFormat format = formatFor(arguments, chat.templateSource);
        noteUnusedThinking(arguments, format.canToggleThinking());
        text = format.render(messages, chat.now, {.thinking = chat.thinking, .variables = chat.templateVariables});
    });
    if (arguments.json)
        printJson(text);
    else
        std::cout << text;
}

} // namespace parlor::cli
