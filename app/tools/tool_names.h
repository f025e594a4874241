#pragma once

#include "app/tools/tool.h"

#include <QSet>

#include <vector>

namespace parlor::app {

/// Gives each tool a name that templates take and no other has. Where several want one, each gets its server's name
/// before it, so that none takes over the calls that were meant for another.
void nameTools(const std::vector<Tool*>& tools, QSet<QString> taken);

} // namespace parlor::app
