#include "engine/session/picture_feed.h"

#include "engine/base/fail.h"

#include <algorithm>
#include <chrono>
#include <set>

namespace parlor {
namespace {

/// Between two steps, the caller shows the progress and sees to other work.
constexpr std::chrono::milliseconds longestStep{50};

const WantedTile* findTile(std::span<const WantedTile> tiles, std::uint64_t id) {
    const auto found = std::ranges::find(tiles, id, &WantedTile::id);
    return found != tiles.end() ? &*found : nullptr;
}

bool overlaps(const PictureSpan& span, Interval positions) {
    return span.positions().begin < positions.end && positions.begin < span.positions().end;
}

} // namespace

void PictureFeed::expect(std::vector<WantedTile> tiles) {
    tiles_ = std::move(tiles);
    std::erase_if(ready_, [&](const auto& entry) { return findTile(tiles_, entry.first) == nullptr; });
    if (encoding_ && findTile(tiles_, underWay_) == nullptr)
        encoding_.reset();
    if (!encoding_)
        resized_ = {};
}

bool PictureFeed::isReadyFor(Interval positions) {
    std::map<std::uint64_t, EncodedTile> needed;
    bool isReady = true;
    for (const PictureSpan& span : transcript_.pictures()) {
        if (!overlaps(span, positions))
            continue;
        const auto held = ready_.find(span.tile);
        if (const EncodedTile rows = held != ready_.end() ? held->second : sight_->recall(span.tile))
            needed[span.tile] = rows;
        else if (std::exchange(isReady, false))
            missing_ = span.tile;
    }
    ready_ = std::move(needed);
    return isReady;
}

void PictureFeed::encodeSome(const std::stop_token& stop) try {
    const auto deadline = std::chrono::steady_clock::now() + longestStep;
    const WantedTile* wanted = findTile(tiles_, missing_);
    if (wanted == nullptr)
        throw std::logic_error("The transcript holds a tile that no prompt has brought.");
    if (!encoding_ || underWay_ != missing_) {
        encoding_.reset();
        encoding_ = sight_->begin(resizedFor(*wanted, stop), wanted->tile, cacheType_, stop);
        underWay_ = missing_;
        if (wanted == &tiles_.back())
            resized_ = {};
    }
    while (!encoding_->isDone() && !stop.stop_requested() && std::chrono::steady_clock::now() < deadline)
        encoding_->advance();
    sight_->checkFiles();
    if (encoding_->isDone()) {
        sight_->keep(underWay_, ready_[underWay_] = std::make_shared<std::vector<float>>(encoding_->takeRows()));
        encoding_.reset();
    }
} catch (const Cancelled&) {
    resized_ = {};
}

const Pixels& PictureFeed::resizedFor(const WantedTile& wanted, const std::stop_token& stop) {
    const std::vector<Extent>& sizes = wanted.tile.sizes;
    const bool leadsOn = !resized_.bytes.empty() && resizedKey_ == wanted.picture.key &&
                         std::ranges::mismatch(resizedThrough_, sizes).in1 == resizedThrough_.end();
    if (!leadsOn) {
        resized_ = {};
        Pixels pixels = wanted.picture.decode();
        if (pixels.width != wanted.picture.width || pixels.height != wanted.picture.height ||
            pixels.bytes.size() != 3 * pixels.width * pixels.height)
            fail("A picture's pixels do not have the size that was given for it.");
        resized_ = std::move(pixels);
        resizedKey_ = wanted.picture.key;
        resizedThrough_.clear();
    }
    while (resizedThrough_.size() < sizes.size()) {
        const Extent size = sizes[resizedThrough_.size()];
        resized_ = resize(std::exchange(resized_, {}), size, sight_->file().spec().filter, stop);
        resizedThrough_.push_back(size);
    }
    return resized_;
}

std::span<const EmbeddedRows> PictureFeed::rowsAt(Interval positions) {
    rows_.clear();
    for (const PictureSpan& span : transcript_.pictures())
        if (overlaps(span, positions))
            rows_.push_back({span.positions(), *ready_.at(span.tile), span.tileRows, span.rows.begin});
    return rows_;
}

double PictureFeed::effortFrom(std::size_t position, std::span<const PictureSpan> spans,
                               std::span<const WantedTile> tiles) const {
    double effort = 0;
    std::set<std::uint64_t> counted;
    for (const PictureSpan& span : spans) {
        if (span.positions().end <= position || ready_.contains(span.tile) || sight_->recall(span.tile) ||
            !counted.insert(span.tile).second)
            continue;
        if (const WantedTile* wanted = findTile(tiles, span.tile))
            effort += wanted->cost.effort * (encoding_ && underWay_ == span.tile ? 1 - encoding_->fractionDone() : 1);
    }
    return effort;
}

} // namespace parlor
