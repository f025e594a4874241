#pragma once

#include "app/printing/manuscript.h"
#include "app/printing/printed_text.h"

namespace parlor::app {

/// Laid out by the window's own DocumentWriter, except that long lines of code wrap.
Galley setProse(Prose prose, const Measure& measure);

} // namespace parlor::app
