#pragma once

#include "engine/base/picture.h"

#include <string>
#include <vector>

namespace parlor {

struct ToolCall {
    std::string name;
    std::string arguments; ///< A JSON object.
    std::string id = {};   ///< The caller's to choose, unless the model has written one.
};

struct Message {
    std::string role; ///< "system", "user", "assistant" or "tool".
    std::string content;
    std::string thinking = {};            ///< What an assistant thought before its content.
    std::vector<ToolCall> toolCalls = {}; ///< An assistant's.
    std::string toolCallId = {};          ///< The call whose result a tool's message is.
    std::vector<Picture> pictures = {};   ///< A user's or a tool's, in the order of their places.
};

/// Some or all of a file.
struct NamedText {
    std::string name;
    std::string text;
};

/// The functions that a model may ask its caller to run.
struct ToolOptions {
    /// A JSON array in OpenAI's shape, or empty. The arguments of one that is "strict" are held to its schema.
    std::string definitions = {};
    std::vector<std::string> only = {}; ///< If any are named, the others cannot be called.
    bool required = false;              ///< The reply must be a call.
    bool parallel = true;               ///< It may have several.
    /// Once a call opens, its name and arguments are held to the schema. A keyword that cannot be enforced is passed
    /// over, and a schema that is malformed or too large leaves its arguments any object. The text outside is free.
    bool enforced = false;
    /// The reply has no call, though the prompt keeps the definitions, and so its place in the cache.
    bool forbidden = false;
};

} // namespace parlor
