#include "engine/session/chat_template.h"

#include "engine/formats/checkpoint.h"
#include "engine/text/chat_format.h"
#include "engine/text/template_source.h"

namespace parlor {

ChatTemplate::ChatTemplate(const ChatFormat& format) : format_(std::make_shared<const ChatFormat>(format)) {}

ChatTemplate::ChatTemplate(std::string_view source, std::string startToken, std::string endToken)
    : ChatTemplate(ChatFormat(source, std::move(startToken), std::move(endToken))) {}

ChatTemplate ChatTemplate::ofModel(const std::filesystem::path& model, std::string_view source) {
    const Checkpoint checkpoint = openCheckpoint(model, Contents::TextOnly);
    return ChatTemplate(ChatFormat(checkpoint, Tokenizer(checkpoint), source));
}

std::string ChatTemplate::sourceIn(const std::filesystem::path& model) {
    return readChatTemplate(openCheckpoint(model, Contents::TextOnly));
}

bool ChatTemplate::isFallback() const {
    return format_->isFallback();
}

bool ChatTemplate::canToggleThinking() const {
    return format_->canToggleThinking();
}

std::string ChatTemplate::render(std::span<const Message> messages, const ChatOptions& options) const {
    return format_->render(messages, options.now, {options.thinking, options.templateVariables, options.tools});
}

} // namespace parlor
