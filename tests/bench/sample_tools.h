#pragma once

#include "engine/text/message.h"

#include <nlohmann/json_fwd.hpp>

namespace parlor::bench {

/// Runs one of the tools in tool_questions.json. `codes` is that file's table. A failure's text is the result.
std::string runSampleTool(const ToolCall& call, const nlohmann::ordered_json& codes);

} // namespace parlor::bench
