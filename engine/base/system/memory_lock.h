#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace parlor {

/// Keeps memory from being swapped out, or dropped from the page cache, for as long as it lives. The memory must
/// outlive it.
class MemoryLock {
public:
    using Part = std::span<const std::byte>;

    /// The parts may overlap. Locks all of them or none, and then throws an Error with the cause and the remedy.
    explicit MemoryLock(const std::vector<Part>& parts);
    ~MemoryLock();
    MemoryLock(const MemoryLock&) = delete;
    MemoryLock& operator=(const MemoryLock&) = delete;

private:
    std::uint64_t bytes() const;
    void lock() const;
    void unlock() const;

    std::vector<Part> pages_;
};

} // namespace parlor
