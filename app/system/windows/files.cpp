#include "app/system/files.h"

#include <QDir>

namespace parlor::app {
namespace {

QString folderIn(const char* variable) {
    return QDir::fromNativeSeparators(qEnvironmentVariable(variable));
}

} // namespace

// Qt would not heed this variable.
QString homeFolder() {
    return folderIn("USERPROFILE");
}

QStringList appsFolders() {
    return {folderIn("APPDATA")};
}

QString llamaCppCacheFolder() {
    return folderIn("LOCALAPPDATA") + "/llama.cpp";
}

QStringList sharedOllamaFolders() {
    return {};
}

// A program that was installed while Parlor ran is not on its PATH yet.
QStringList installersFolders() {
    return {homeFolder() + "/.local/bin", homeFolder() + "/.bun/bin", folderIn("ProgramFiles") + "/nodejs",
            folderIn("APPDATA") + "/npm", folderIn("LOCALAPPDATA") + "/Microsoft/WinGet/Links"};
}

bool hasSymbolicLinks() {
    return false;
}

QString sqliteVfsWithoutLocks() {
    return "win32-none";
}

} // namespace parlor::app
