#pragma once

#include <QString>

namespace parlor::app {

/// Common LaTeX as Unicode text: `\frac{\pi}{2} r^2` gives "π/2 r²". A command that it does not know stays as typed.
QString readableMaths(QStringView latex);

} // namespace parlor::app
