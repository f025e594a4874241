#include "engine/base/system/pages.h"

#include "engine/base/fail.h"
#include "engine/base/system/memory.h"

#include <sys/mman.h>
#include <unistd.h>

namespace parlor {

std::size_t pageBytes() {
    return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

Pages::Pages(std::size_t size, Use use) {
    if (size == 0)
        return;
    void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        fail("There is not enough memory for another {}.", describeBytes(size));
    madvise(start, size, use == Use::Dense ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    data_ = start;
    size_ = size;
}

Pages::~Pages() {
    if (data_ != nullptr)
        munmap(data_, size_);
}

} // namespace parlor
