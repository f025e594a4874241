#include "engine/base/system/shared_library.h"

#include "engine/base/system/windows/win32.h"

#include <fmt/core.h>

namespace parlor {

void* findInLibrary(const char* library, int version, const char* function) {
    // Never from the current folder, which may be a download's.
    HMODULE loaded =
        LoadLibraryExA(fmt::format("{}-{}.dll", library, version).c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    return loaded != nullptr ? reinterpret_cast<void*>(GetProcAddress(loaded, function)) : nullptr;
}

} // namespace parlor
