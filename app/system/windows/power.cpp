#include "app/system/power.h"

#include <windows.h>

namespace parlor::app {

bool isOnBattery(const QString& /*supplies*/) {
    SYSTEM_POWER_STATUS status{};
    return GetSystemPowerStatus(&status) != 0 && status.ACLineStatus == AC_LINE_OFFLINE;
}

} // namespace parlor::app
