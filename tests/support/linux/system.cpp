#include "tests/support/test_data.h"

#include <sys/mman.h>

namespace parlor::test {

bool isWindows() {
    return false;
}

void forbidAccess(std::byte* pages, std::size_t size) {
    mprotect(pages, size, PROT_NONE);
}

} // namespace parlor::test
