#include "app/system/power.h"

#include <QDir>

#include <algorithm>

namespace parlor::app {

bool isOnBattery(const QString& supplies) {
    const QDir folder(supplies.isEmpty() ? "/sys/class/power_supply" : supplies);
    return std::ranges::any_of(folder.entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot), [](const QFileInfo& supply) {
        const auto attribute = [&](const char* name) {
            QFile file(QDir(supply.filePath()).filePath(name));
            return file.open(QIODevice::ReadOnly) ? file.readAll().trimmed() : QByteArray();
        };
        // The scope of a mouse's battery is "Device".
        return attribute("type") == "Battery" && attribute("scope") != "Device" && attribute("status") == "Discharging";
    });
}

} // namespace parlor::app
