#pragma once

#include <atomic>
#include <cstddef>
#include <span>

namespace parlor {

/// Answers the fault that comes of reading a page which a mapped file no longer has, by mapping zeros over all of it.
class ReadFaultGuard {
public:
    explicit ReadFaultGuard(std::span<const std::byte> bytes);
    ~ReadFaultGuard();
    ReadFaultGuard(const ReadFaultGuard&) = delete;
    ReadFaultGuard& operator=(const ReadFaultGuard&) = delete;

    bool hasFired() const { return hasFired_; }

    /// For the system's handler. Whether the address is guarded, and can now be read.
    static bool zeroFileAt(const std::byte* address);

private:
    // Each system's mapped_file.cpp has these two.
    static void installHandler();
    static bool mapZerosOver(std::span<const std::byte> bytes);

    std::span<const std::byte> bytes_;
    std::atomic<bool> hasFired_ = false;
};

} // namespace parlor
