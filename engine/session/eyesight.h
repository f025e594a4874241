#pragma once

#include "engine/base/picture.h"

#include <filesystem>
#include <memory>

namespace parlor {

/// What pictures cost a model that sees. It is a small value that keeps no file open, and any thread may use it.
class Eyesight {
public:
    struct Measures;
    explicit Eyesight(std::shared_ptr<const Measures> measures) : measures_(std::move(measures)) {}

    /// Only the picture's size and detail count.
    PictureCost costOf(const Picture& picture) const;

    /// The file or folder that holds the tower.
    const std::filesystem::path& path() const;
    /// Of the tower's weights, which are loaded with the first picture.
    std::uint64_t bytes() const;

private:
    std::shared_ptr<const Measures> measures_;
};

} // namespace parlor
