#include "tests/support/test_data.h"

#include <QDir>
#include <QStandardPaths>

#include <windows.h>

namespace parlor::test {

bool isWindows() {
    return true;
}

void useAsHome(const std::string& folder) {
    qputenv("USERPROFILE", folder.c_str());
    qputenv("APPDATA", (folder + "/AppData/Roaming").c_str());
    qputenv("LOCALAPPDATA", (folder + "/AppData/Local").c_str());
    // Qt asks Windows for these, which no variable moves.
    QStandardPaths::setTestModeEnabled(true);
    for (const auto kind : {QStandardPaths::AppLocalDataLocation, QStandardPaths::CacheLocation})
        if (const QString own = QStandardPaths::writableLocation(kind); own.contains("/qttest"))
            QDir(own).removeRecursively();
}

void forbidAccess(std::byte* pages, std::size_t size) {
    DWORD before = 0;
    VirtualProtect(pages, size, PAGE_NOACCESS, &before);
}

} // namespace parlor::test
