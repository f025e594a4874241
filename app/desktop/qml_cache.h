#pragma once

namespace parlor::app {

/// Deletes the files of Qt's cache of compiled QML that a full disk has cut short. Qt 6.4 notices neither as it writes
/// one nor as it maps it, and would crash at every start.
void dropCutQmlCaches();

} // namespace parlor::app
