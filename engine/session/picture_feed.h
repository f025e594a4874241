#pragma once

#include "engine/model/forward.h"
#include "engine/session/sight.h"
#include "engine/session/transcript.h"

namespace parlor {

/// Has one sequence's tiles encoded as its reading reaches them. A tile that is half done outlasts its reply, so
/// neither Stop nor another key press loses the work.
class PictureFeed {
public:
    /// `sight` is null for a model that does not see.
    PictureFeed(Sight* sight, const Transcript& transcript, WeightType cacheType)
        : sight_(sight), transcript_(transcript), cacheType_(cacheType) {}

    /// The tiles of the transcript's new prompt.
    void expect(std::vector<WantedTile> tiles);

    /// Whether all the tiles at these positions are encoded. It lets go of those before them.
    bool isReadyFor(Interval positions);
    /// Works for a moment on the first of those that is not.
    void encodeSome(const std::stop_token& stop);
    /// Forgets a tile that is half done.
    void dropUnfinished() { encoding_.reset(); }
    /// For positions that are ready. They last until the next call.
    std::span<const EmbeddedRows> rowsAt(Interval positions);

    /// As in PictureCost, of the tiles from a position on that still have to be encoded.
    double effortFrom(std::size_t position, std::span<const PictureSpan> spans,
                      std::span<const WantedTile> tiles) const;
    double effortFrom(std::size_t position) const { return effortFrom(position, transcript_.pictures(), tiles_); }

private:
    const Pixels& resizedFor(const WantedTile& wanted, const std::stop_token& stop);

    Sight* sight_;
    const Transcript& transcript_;
    WeightType cacheType_;
    std::vector<WantedTile> tiles_;
    std::map<std::uint64_t, EncodedTile> ready_;
    std::vector<EmbeddedRows> rows_;

    std::uint64_t missing_ = 0; ///< What isReadyFor() last found lacking.
    std::uint64_t underWay_ = 0;
    std::unique_ptr<TileEncoding> encoding_;

    /// A picture's tiles share their resizing.
    std::string resizedKey_;
    std::vector<Extent> resizedThrough_;
    Pixels resized_;
};

} // namespace parlor
