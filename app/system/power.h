#pragma once

#include <QString>

namespace parlor::app {

/// Whether the computer is running down its own battery. On Linux, `supplies` may stand in for /sys/class/power_supply.
bool isOnBattery(const QString& supplies);

} // namespace parlor::app
