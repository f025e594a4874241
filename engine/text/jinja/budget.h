#pragma once

#include "engine/base/error.h"

#include <cstddef>

namespace parlor::jinja {

/// Thrown when a template exceeds its Limits.
class Runaway : public Error {
public:
    using Error::Error;
};

/// What one rendering may use. Work is counted, not timed, so a template does the same on every machine.
struct Limits {
    std::size_t steps = 10'000'000;   ///< A step is a syntax node, a list's item or 16 bytes of text.
    std::size_t textBytes = 16 << 20; ///< Of any one string, the output included.
    std::size_t memory = 256 << 20;   ///< Of all the values alive at once.
};

/// Enforces Limits on all that this thread does with values while it lives. Without one, nothing is counted.
class Budget {
public:
    static constexpr std::size_t bytesPerStep = 16;

    explicit Budget(const Limits& limits);
    ~Budget();
    Budget(const Budget&) = delete;
    Budget& operator=(const Budget&) = delete;

    static void spend(std::size_t steps);
    static void spendOnBytes(std::size_t bytes) { spend(1 + bytes / bytesPerStep); }
    static void allowText(std::size_t bytes);
    static void allowItems(std::size_t count, std::size_t bytesEach);

    /// Counts memory for as long as it lives.
    class Memory {
    public:
        explicit Memory(std::size_t bytes);
        ~Memory();
        Memory(const Memory&) = delete;
        Memory& operator=(const Memory&) = delete;

    private:
        std::size_t bytes_ = 0;
    };

private:
    Limits left_;
};

/// Counts a level of recursion for as long as it lives, so that no template can overflow the stack.
class Nesting {
public:
    Nesting(int& depth, int limit) : depth_(depth) {
        check(depth_ + 1, limit);
        ++depth_;
    }
    ~Nesting() { --depth_; }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;

    static void check(int depth, int limit) {
        if (depth > limit)
            stop();
    }

private:
    [[noreturn]] static void stop();

    int& depth_;
};

} // namespace parlor::jinja
