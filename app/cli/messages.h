#pragma once

#include "app/cli/arguments.h"

namespace parlor::cli {

enum class MessagesFor {
    Reply,
    /// The output must equal transformers', so the roles of other templates are accepted, and a content in several
    /// parts is refused.
    Rendering,
};

/// The conversation in --messages. An unknown role, and whatever would not reach the template, is refused by name.
std::vector<Message> readMessages(const Arguments& arguments, const ChatOptions& chat, MessagesFor use);

} // namespace parlor::cli
