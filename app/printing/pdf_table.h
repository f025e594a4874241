#pragma once

#include "app/printing/printed_text.h"

namespace parlor::app {

/// A table that is too wide is set smaller. If that is not enough, its further columns follow below, each time
/// beside the first.
Galley setTable(const Block& table, const Measure& measure);

} // namespace parlor::app
