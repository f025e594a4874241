#include "tests/engine/kernels/samples.h"

#include "engine/base/arithmetic.h"
#include "tests/support/test_data.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace parlor::test {

Fenced::Fenced(std::size_t size, std::size_t slack) {
    const std::size_t page = pageBytes();
    const std::size_t usable = roundUp(size + slack, page);
    pages_ = Pages(usable + page);
    std::fill_n(pages_.data(), usable, std::byte{0xFF});
    forbidAccess(pages_.data() + usable, page);
    start_ = pages_.data() + usable - slack - size;
}

std::vector<float> randomFloats(std::mt19937& random, std::size_t count, float limit) {
    std::vector<float> values(count);
    std::ranges::generate(values, [&] { return std::uniform_real_distribution(-limit, limit)(random); });
    return values;
}

BlockSource::BlockSource(WeightType type) : type_(traits(type)), blocks_(251) {
    std::ranges::generate(blocks_, [this] { return draw(); });
    for (std::size_t byte = 0; byte < type_.blockBytes; ++byte)
        if (holdsCodes(byte))
            codeBytes_.push_back(byte);
}

void BlockSource::fill(std::span<std::byte> blocks, std::optional<std::byte> codes) {
    for (std::size_t start = 0; start < blocks.size(); start += type_.blockBytes) {
        std::ranges::copy(blocks_[random_() % blocks_.size()], &blocks[start]);
        for (const std::size_t byte : codeBytes_)
            blocks[start + byte] = codes.value_or(blocks[start + byte]);
    }
}

BlockSource::Block BlockSource::draw() {
    // Random bytes as a float offset can be so small that its square is no float, which no model's is.
    const auto hasTinyOffset = [this](Block block) {
        block.back() = std::byte{0}; // A code of zero shows the offset alone.
        return std::ranges::any_of(decode(block), [](float value) { return value != 0 && std::abs(value) < 1e-15F; });
    };
    for (Block block(type_.blockBytes);;) {
        std::ranges::generate(block, [this] { return static_cast<std::byte>(random_()); });
        const std::vector<float> values = decode(block);
        if (std::ranges::all_of(values, [](float value) { return std::abs(value) <= largestWeight; }) &&
            std::ranges::any_of(values, [](float value) { return std::abs(value) >= largestWeight / 8; }) &&
            (type_.blockSize == 1 || !hasTinyOffset(block)))
            return block;
    }
}

std::vector<float> BlockSource::decode(const Block& block) const {
    std::vector<float> values(type_.blockSize);
    type_.decode(block.data(), values.size(), values.data());
    return values;
}

/// A byte of codes bears on eight weights at most, and a byte of a scale on sixteen or more.
bool BlockSource::holdsCodes(std::size_t byte) const {
    return std::ranges::all_of(std::span(blocks_).first(16), [&](Block block) {
        const std::vector<float> before = decode(block);
        block[byte] = ~block[byte];
        const std::vector<float> after = decode(block);
        return std::inner_product(before.begin(), before.end(), after.begin(), 0, std::plus(), std::not_equal_to()) <=
               8;
    });
}

} // namespace parlor::test
