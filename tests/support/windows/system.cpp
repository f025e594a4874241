#include "tests/support/test_data.h"

#include <windows.h>

namespace parlor::test {

bool isWindows() {
    return true;
}

void forbidAccess(std::byte* pages, std::size_t size) {
    DWORD before = 0;
    VirtualProtect(pages, size, PAGE_NOACCESS, &before);
}

} // namespace parlor::test
