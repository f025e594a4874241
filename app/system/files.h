#pragma once

#include <QStringList>

/// Where other programs keep their files, and what can be done with one. The folders may be missing.
namespace parlor::app {

/// The folder that they take for "~".
QString homeFolder();

/// In one of these, an app makes a folder of its name for its settings and data.
QStringList appsFolders();
QString llamaCppCacheFolder();
/// Those of an Ollama that runs as a service, for all users.
QStringList sharedOllamaFolders();

/// Where installers put programs, which may not be on the PATH that Parlor was started with.
QStringList installersFolders();

/// Whether any user may make a symbolic link.
bool hasSymbolicLinks();

QString sqliteVfsWithoutLocks();

} // namespace parlor::app
