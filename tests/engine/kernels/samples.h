#pragma once

#include "engine/base/system/pages.h"
#include "engine/quant/weight_type.h"

#include <random>
#include <span>
#include <vector>

/// Memory and numbers to try the kernels on.
namespace parlor::test {

/// Bytes that end `slack` short of a page that cannot be touched, so that an overrun crashes. They start as NaNs.
class Fenced {
public:
    explicit Fenced(std::size_t size, std::size_t slack = 0);

    template <typename T = std::byte>
    T* data() const {
        return reinterpret_cast<T*>(start_);
    }

private:
    Pages pages_;
    std::byte* start_;
};

/// Evenly from −limit to limit.
std::vector<float> randomFloats(std::mt19937& random, std::size_t count, float limit = 1);

/// Blocks of any weight type, made with no knowledge of its layout.
class BlockSource {
public:
    /// No random block decodes to more.
    static constexpr float largestWeight = 4;

    explicit BlockSource(WeightType type);

    /// With `codes`, every byte that holds codes has that value, and only the scales are random.
    void fill(std::span<std::byte> blocks, std::optional<std::byte> codes = std::nullopt);

private:
    using Block = std::vector<std::byte>;

    Block draw();
    std::vector<float> decode(const Block& block) const;
    bool holdsCodes(std::size_t byte) const;

    const WeightTraits& type_;
    std::mt19937 random_;
    std::vector<Block> blocks_;
    std::vector<std::size_t> codeBytes_;
};

} // namespace parlor::test
