#pragma once

#include "engine/formats/checkpoint.h"
#include "engine/model/spec.h"
#include "engine/session/eyesight.h"
#include "engine/text/tokenizer.h"
#include "engine/vision/tower_spec.h"

namespace parlor {

struct Eyesight::Measures {
    TowerSpec spec;
    std::filesystem::path path;
    std::uint64_t bytes = 0;
    std::uint64_t weights = 0;
    std::uint64_t patchWeights = 0; ///< Those of them that each patch goes through.
    double textWork = 1;            ///< A token's reading takes as long as so many of the tower's multiplications.

    PictureCost costOf(Extent tile) const;
};

/// A model's vision tower, checked through with no weight read.
struct TowerFile {
    /// What the text model brings.
    struct Text {
        const Checkpoint& checkpoint;
        const ModelSpec& spec;
        const Tokenizer& tokenizer;
        double work; ///< As Eyesight::Measures::textWork.
    };

    /// The one in `projector` or, if that is empty, in the model's own files or beside them. Throws an Error that says
    /// why the model cannot see.
    static TowerFile find(const Text& text, const std::filesystem::path& projector);

    const TowerSpec& spec() const { return measures->spec; }
    /// The most tokens that one tile can have.
    std::size_t longestTile() const;

    std::shared_ptr<const Checkpoint> projector; ///< Null if the model's own files hold the tower.
    std::shared_ptr<const Eyesight::Measures> measures;
    Token placeholder = 0;
    std::string identity; ///< Differs if any of its files does.
};

} // namespace parlor
