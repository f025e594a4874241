#pragma once

#include "engine/vision/patches.h"

namespace parlor {

/// One tile on its way through a tower, in pieces that each take a moment.
class TileEncoding {
public:
    /// The device, the spec and the tower must outlive it.
    TileEncoding(Device& device, const TowerSpec& spec, const Tower& tower, Patches patches, WeightType cacheType);
    TileEncoding(const TileEncoding&) = delete;
    TileEncoding& operator=(const TileEncoding&) = delete;

    bool isDone() const { return done_ == pieces_.size(); }
    double fractionDone() const { return static_cast<double>(done_) / static_cast<double>(pieces_.size()); }
    void advance();

    /// A row for each token; then as many for each tapped layer.
    std::vector<float> takeRows() { return std::move(rows_); }

private:
    void addPieces(std::size_t count, const std::function<void(Interval)>& work);
    void embed(Interval patches);
    void project(const Projector& projector, std::size_t plane, Interval tokens);
    std::size_t patchesInToken() const { return spec_.mergedSide * spec_.mergedSide; }

    Device& device_;
    const TowerSpec& spec_;
    const Tower& tower_;
    Patches patches_;
    Encoder encoder_;
    std::vector<float> rows_;
    std::vector<std::function<void()>> pieces_;
    std::size_t done_ = 0;
};

} // namespace parlor
