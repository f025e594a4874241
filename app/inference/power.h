#pragma once

#include <QString>

namespace parlor::app {

/// Whether the computer is running down its own battery. `supplies` has a folder for each power supply.
bool isOnBattery(const QString& supplies);

} // namespace parlor::app
