#pragma once

#include <cxxabi.h>

/// The linker's name for this program.
extern "C" void* __dso_handle; // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)

namespace parlor {

/// This thread's own T, which ends with the thread. It stands in for a thread_local that has a destructor, which MinGW
/// runs after it has freed the object (GCC bug 83562).
template <typename T>
T& perThread() {
    thread_local T* own = nullptr;
    if (own == nullptr) {
        own = new T;
        abi::__cxa_thread_atexit([](void* object) { delete static_cast<T*>(object); }, own, &__dso_handle);
    }
    return *own;
}

} // namespace parlor
