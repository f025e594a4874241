#pragma once

#include "app/tools/tool.h"

/// The tools that need no server and no consent, since they change nothing.
namespace parlor::app {

/// "calculate" and "current_time".
QList<Tool> builtInTools();

/// Never throws, and takes a fraction of a second at most. An error's text tells the model what to mend.
ToolResult runBuiltIn(const QString& name, const QByteArray& arguments);

} // namespace parlor::app
