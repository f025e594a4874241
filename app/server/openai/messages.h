#pragma once

#include "app/server/openai/fields.h"
#include "engine/text/message.h"

/// The conversation and the tools of a chat request. Each function throws an ApiError that names the faulty field.
namespace parlor::server {

std::vector<Message> readMessages(const Field& given);

/// About how much of a body its pictures take. Refuses too many.
std::size_t bytesOfPicturesIn(const Json& body);
ToolOptions readTools(const Field& body);

/// Checks that a JSON Schema can be enforced, and returns it as text.
std::string readSchema(const Field& given);

} // namespace parlor::server
