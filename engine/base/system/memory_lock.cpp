#include "engine/base/system/memory_lock.h"

#include "engine/base/arithmetic.h"
#include "engine/base/system/pages.h"

#include <algorithm>
#include <memory>

namespace parlor {
namespace {

/// In order, with neighbours joined, so that no page is counted twice.
std::vector<MemoryLock::Part> wholePagesOf(std::vector<MemoryLock::Part> parts) {
    const std::size_t pageSize = pageBytes();
    std::erase_if(parts, [](MemoryLock::Part part) { return part.empty(); });
    std::ranges::sort(parts, std::less(), &MemoryLock::Part::data);
    std::vector<MemoryLock::Part> pages;
    for (const MemoryLock::Part part : parts) {
        const std::size_t intoPage = reinterpret_cast<std::uintptr_t>(part.data()) % pageSize;
        const std::byte* begin = part.data() - intoPage;
        const std::byte* end = begin + roundUp(intoPage + part.size(), pageSize);
        if (!pages.empty() && begin <= std::to_address(pages.back().end()))
            pages.back() = {pages.back().data(), std::max(end, std::to_address(pages.back().end()))};
        else
            pages.emplace_back(begin, end);
    }
    return pages;
}

} // namespace

MemoryLock::MemoryLock(const std::vector<Part>& parts) : pages_(wholePagesOf(parts)) {
    lock();
}

MemoryLock::~MemoryLock() {
    unlock();
}

std::uint64_t MemoryLock::bytes() const {
    std::uint64_t sum = 0;
    for (const Part part : pages_)
        sum += part.size();
    return sum;
}

} // namespace parlor
