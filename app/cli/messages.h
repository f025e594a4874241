#pragma once

#include "app/cli/arguments.h"

namespace parlor::cli {

enum class MessagesFor {
    Reply,
    /// It must equal transformers'. So other templates' roles pass too, and several parts of a content do not.
    Rendering,
};

/// The conversation in --messages. An unknown role, and whatever would not reach the template, is refused by name.
std::vector<Message> readMessages(const Arguments& arguments, const ChatOptions& chat, MessagesFor use);

} // namespace parlor::cli
