#include "engine/base/system/pages.h"

#include "engine/base/fail.h"
#include "engine/base/system/memory.h"
#include "engine/base/system/windows/win32.h"

namespace parlor {

std::size_t pageBytes() {
    SYSTEM_INFO system{};
    GetSystemInfo(&system);
    return system.dwPageSize;
}

// Large pages need a privilege that users lack.
Pages::Pages(std::size_t size, Use /*use*/) {
    if (size == 0)
        return;
    data_ = VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (data_ == nullptr)
        fail("There is not enough memory for another {}.", describeBytes(size));
    size_ = size;
}

Pages::~Pages() {
    if (data_ != nullptr)
        VirtualFree(data_, 0, MEM_RELEASE);
}

} // namespace parlor
