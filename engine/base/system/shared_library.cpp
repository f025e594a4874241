#include "engine/base/system/shared_library.h"

#include <dlfcn.h>

namespace parlor {

void* findInLibrary(const char* library, const char* function) {
    void* loaded = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    return loaded != nullptr ? dlsym(loaded, function) : nullptr;
}

} // namespace parlor
