#pragma once

#include <QString>

namespace parlor::app {

/// The path of a file or folder that is installed in a "share" folder, or empty. The one beside the program's "bin"
/// comes before the system's, so a package that carries its own needs no variable set, which its children would
/// inherit.
QString findSharedData(const QString& name);
/// The first that is found, of the names that different systems give it.
QString findSharedData(std::initializer_list<QString> names);

} // namespace parlor::app
