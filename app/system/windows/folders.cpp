#include "app/system/folders.h"

#include <QDir>

namespace parlor::app {
namespace {

QString folderIn(const char* variable) {
    return QDir::fromNativeSeparators(qEnvironmentVariable(variable));
}

} // namespace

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
    return {QDir::home().filePath(".local/bin"), QDir::home().filePath(".bun/bin"),
            folderIn("ProgramFiles") + "/nodejs", folderIn("APPDATA") + "/npm",
            folderIn("LOCALAPPDATA") + "/Microsoft/WinGet/Links"};
}

bool hasSymbolicLinks() {
    return false;
}

} // namespace parlor::app
