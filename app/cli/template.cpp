#include "app/cli/files.h"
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
        printNotices({"This model has no chat template, so this is the ChatML fallback."});
    return format;
}

} // namespace

void renderTemplate(const Arguments& arguments) {
    const std::vector<Message> messages = readMessages(arguments.messagesFile);
    const ChatOptions chat = chatOptions(arguments);
    std::string text;
    namingTemplateFile(arguments, [&] {
        text = formatFor(arguments, chat.templateSource)
                   .render(messages, chat.now, {.thinking = chat.thinking, .variables = chat.templateVariables});
    });
    if (arguments.json)
        printJson(text);
    else
        std::cout << text;
}

} // namespace parlor::cli
