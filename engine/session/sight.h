#pragma once

#include "engine/session/picture_spans.h"
#include "engine/session/tower_file.h"
#include "engine/text/picture_slots.h"
#include "engine/vision/tile_encoding.h"

#include <list>

namespace parlor {

/// A tile that a prompt holds.
struct WantedTile {
    std::uint64_t id; ///< Differs with the tower, the picture and the part of it.
    Picture picture;
    PictureTile tile;
    PictureCost cost;
};

using EncodedTile = std::shared_ptr<const std::vector<float>>;

/// An engine's vision tower, which is loaded when it is first needed, and the latest tiles that have been through it.
class Sight {
public:
    /// All must outlive it.
    Sight(const TowerFile& file, const Checkpoint& ownFiles, std::size_t textWidth, Device& device);

    const TowerFile& file() const { return file_; }
    /// No tile may be under way.
    void moveTo(Device& device);

    /// Cuts the pictures, and appends their tiles. Throws an Error for one with no pixels, or too many.
    PictureMarkup markUp(std::span<const Message> messages, const Tokenizer& tokenizer,
                         std::vector<WantedTile>& tiles) const;
    /// Where the tiles are in the prompt that the markup has made.
    std::vector<PictureSpan> findSpans(std::span<const Token> prompt, std::span<const WantedTile> tiles) const;

    /// Null if it is not among the latest.
    EncodedTile recall(std::uint64_t id);
    void keep(std::uint64_t id, const EncodedTile& rows);

    /// `picture` has the tile's last size. Throws Cancelled on request.
    std::unique_ptr<TileEncoding> begin(const Pixels& picture, const PictureTile& tile, WeightType cacheType,
                                        const std::stop_token& stop);
    /// Throws FileChanged unless what has been read so far was the tower's.
    void checkFiles() const;

private:
    Cut cut(const Picture& picture) const;
    WantedTile want(const Picture& picture, const PictureTile& tile) const;

    const TowerFile& file_;
    const Checkpoint& checkpoint_;
    std::size_t textWidth_;
    Device* device_;
    std::uint64_t identity_;
    std::unique_ptr<WeightStore> weights_;
    std::optional<Tower> tower_;
    std::list<std::pair<std::uint64_t, EncodedTile>> latest_; ///< The newest first.
};

} // namespace parlor
