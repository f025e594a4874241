#pragma once

#include <QLocale>

namespace parlor::app {

/// Puts the window in the first of the locale's languages that has a translation among the resources, and mirrors it
/// if that language runs from right to left. With none, it stays in English.
void installTranslation(const QLocale& locale = {});

} // namespace parlor::app
