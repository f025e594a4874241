#pragma once

#include <cxxabi.h>

namespace parlor {

/// It stands for this program. GCC declares it too, in a way that a declaration by that name can clash with.
extern char programHandle __asm__("__dso_handle");

/// This thread's own T, which ends with the thread. It stands in for a thread_local that has a destructor, which MinGW
/// runs after it has freed the object (GCC bug 83562).
template <typename T>
T& perThread() {
    thread_local T* own = nullptr;
    if (own == nullptr) {
        own = new T;
        abi::__cxa_thread_atexit([](void* object) { delete static_cast<T*>(object); }, own, &programHandle);
    }
    return *own;
}

} // namespace parlor
