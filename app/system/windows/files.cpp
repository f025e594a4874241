#include "app/system/files.h"

#include <QDir>

#include <io.h>
#include <windows.h>
#include <winioctl.h>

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

bool resizeWithHole(QFile& file, qint64 size) {
    auto* handle = reinterpret_cast<HANDLE>(_get_osfhandle(file.handle())); // NOLINT(performance-no-int-to-ptr)
    DWORD returned = 0;
    DeviceIoControl(handle, FSCTL_SET_SPARSE, nullptr, 0, nullptr, 0, &returned, nullptr);
    return file.resize(size);
}

bool onceReleased(const std::function<bool()>& attempt) {
    constexpr DWORD longestPauseMs = 2048;
    for (DWORD pause = 8; !attempt(); pause *= 2) {
        if (pause > longestPauseMs)
            return false;
        Sleep(pause);
    }
    return true;
}

QString sqliteVfsWithoutLocks() {
    return "win32-none";
}

} // namespace parlor::app
