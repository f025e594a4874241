#pragma once

#include <cxxabi.h>

namespace parlor {

/// This thread's own T, which ends with the thread. It stands in for a thread_local that has a destructor, which MinGW
/// runs after it has freed the object (GCC bug 83562).
template <typename T>
T& perThread() {
    thread_local T* own = nullptr;
    if (own == nullptr) {
        static char inThisProgram;
        own = new T;
        abi::__cxa_thread_atexit([](void* object) { delete static_cast<T*>(object); }, own, &inThisProgram);
    }
    return *own;
}

} // namespace parlor
