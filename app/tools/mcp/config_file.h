#pragma once

#include "app/tools/mcp/entry.h"

/// Reading and changing an mcp.json. Each function throws an Error that names the cause, having changed nothing.
namespace parlor::app::mcp {

/// Empty if there is no such file.
QByteArray contentsOf(const QString& path);

/// In their order, with the broken ones, and without those that are "disabled". Messages call the file `label`.
QList<Entry> entriesOf(const QString& label, const QByteArray& contents);

void addServers(const QString& path, const QString& snippet);
void removeServer(const QString& path, const QString& name);

} // namespace parlor::app::mcp
