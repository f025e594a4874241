#pragma once

#include "engine/base/error.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

/// A cache as it is saved: an outline of its lengths and snapshots, and the blocks of memory that they imply.
namespace parlor {

/// Raise it with any change to an outline, to the bytes of a block, or to what a layer computes for its cache.
inline constexpr std::uint64_t cacheLayoutVersion = 5;

/// Opaque bytes that tend to change together, such as a page, in the pieces that they lie in.
using Block = std::vector<std::span<std::byte>>;

/// Numbers that are taken in the order that they were put.
class Outline {
public:
    Outline() = default;
    explicit Outline(std::vector<std::uint64_t> numbers) : numbers_(std::move(numbers)) {}

    const std::vector<std::uint64_t>& numbers() const { return numbers_; }

    void put(std::uint64_t number) { numbers_.push_back(number); }

    template <typename List>
    void putList(const List& list) {
        put(list.size());
        numbers_.insert(numbers_.end(), list.begin(), list.end());
    }

    std::size_t remaining() const { return numbers_.size() - taken_; }

    /// Throws an Error if there is none, or if it is not below `limit`.
    std::uint64_t take(std::uint64_t limit = UINT64_MAX) {
        if (taken_ == numbers_.size() || numbers_[taken_] >= limit)
            throw Error("The saved cache does not fit the model.");
        return numbers_[taken_++];
    }

    template <typename Item>
    std::vector<Item> takeList(std::uint64_t limit = UINT64_MAX) {
        std::vector<Item> list(take(remaining()));
        for (Item& item : list)
            item = static_cast<Item>(take(limit));
        return list;
    }

private:
    std::vector<std::uint64_t> numbers_;
    std::size_t taken_ = 0;
};

} // namespace parlor
