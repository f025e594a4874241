#pragma once

#include <QStringList>

#include <functional>

namespace parlor::app {

/// Writes a ZIP as `replaceFile` writes a file, and holds one of its files at a time. `contentsAt` is called once for
/// each name, in order. What it throws comes out of here, and a failure to write is an Error that names the cause.
void writeZip(const QString& path, const QStringList& names, const std::function<QByteArray(qsizetype)>& contentsAt);

} // namespace parlor::app
