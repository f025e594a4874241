#pragma once

#include <QStringList>

namespace parlor::app {

/// The families to try for a PDF file's text, before the window's own.
QStringList familiesForPrint();

} // namespace parlor::app
