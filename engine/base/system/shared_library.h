#pragma once

namespace parlor {

/// A function of a library that the system may not have; null if it lacks either. The library stays loaded, since
/// drivers leave threads and handlers behind.
void* findInLibrary(const char* library, const char* function);

} // namespace parlor
