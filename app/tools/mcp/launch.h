#pragma once

#include "app/tools/mcp/entry.h"

class QProcess;

namespace parlor::app::mcp {

/// Gives the process the entry's program, arguments and folder, and its variables beside a few that hold no secret.
/// Throws an Error that names a missing command or folder.
void prepareLaunch(QProcess& process, const Entry& entry);

} // namespace parlor::app::mcp
