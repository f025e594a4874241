#pragma once

#include "app/tools/mcp/transport.h"

namespace parlor::app::mcp {

/// The headers in which the 2026 revision repeats a call's name, and the arguments that its schema marks with
/// "x-mcp-header". Throws an Error if such a mark breaks the rules.
Headers headersOfCall(const QString& tool, const Json& schema, const Json& arguments);

} // namespace parlor::app::mcp
