#include "tests/support/test_data.h"

#include <sys/mman.h>

#include <cstdlib>

namespace parlor::test {

bool isWindows() {
    return false;
}

void useAsHome(const std::string& folder) {
    setenv("HOME", folder.c_str(), 1);
}

void forbidAccess(std::byte* pages, std::size_t size) {
    mprotect(pages, size, PROT_NONE);
}

} // namespace parlor::test
