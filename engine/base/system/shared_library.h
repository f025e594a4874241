#pragma once

namespace parlor {

/// A function of a library that the system may not have; null if it lacks either. The library stays loaded, since
/// drivers leave threads and handlers behind. Its name has no prefix or ending: "vulkan".
void* findInLibrary(const char* library, int version, const char* function);

} // namespace parlor
