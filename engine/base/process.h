#pragma once

namespace parlor {

/// Starts this program again in place, with one more environment variable. Returns only if that fails.
void restartWithVariable(char** argv, const char* name, const char* value);

} // namespace parlor
