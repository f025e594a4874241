#include "engine/base/system/shared_library.h"

#include <dlfcn.h>
#include <fmt/core.h>

namespace parlor {

void* findInLibrary(const char* library, int version, const char* function) {
    void* loaded = dlopen(fmt::format("lib{}.so.{}", library, version).c_str(), RTLD_NOW | RTLD_LOCAL);
    return loaded != nullptr ? dlsym(loaded, function) : nullptr;
}

} // namespace parlor
