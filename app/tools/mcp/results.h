#pragma once

#include "app/tools/mcp/json.h"
#include "app/tools/tool.h"

namespace parlor::app::mcp {

/// Of the result of a call. Throws an Error if the server wants more input, or the result has another shape.
ToolResult resultFrom(const Json& result);

} // namespace parlor::app::mcp
