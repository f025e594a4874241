#pragma once

#include <QFile>
#include <QStringList>

#include <functional>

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

/// Gives an open file that size, without taking room on the disk for the zeros.
bool resizeWithHole(QFile& file, qint64 size);

/// Renames or deletes a file through `attempt`, and returns whether that has succeeded. Windows refuses both while the
/// file is in use, by a virus scanner or by a model that is being unloaded, so there it is tried for some seconds.
bool onceReleased(const std::function<bool()>& attempt);

QString sqliteVfsWithoutLocks();

} // namespace parlor::app
