#include "engine/session/tower_file.h"

#include "engine/base/fail.h"
#include "engine/formats/gguf.h"
#include "engine/formats/projectors.h"
#include "engine/model/loading/build_model.h"
#include "engine/vision/tower.h"
#include "engine/vision/towers/list.h"

#include <algorithm>

namespace parlor {
namespace {

/// These bring out the largest tile of every family: a square, and the shape that fills a budget of tokens exactly.
constexpr Extent extremeSizes[] = {{1 << 13, 1 << 13}, {1 << 20, 1}};

Token placeholderFor(const TowerSettings& settings, const TowerSpec& spec, const TowerFile::Text& text) {
    const auto find = [&](const std::string& spelling) {
        const std::optional<Token> token = text.tokenizer.findStructural(spelling);
        return token && std::cmp_less(*token, text.spec.vocabulary) ? token : std::nullopt;
    };
    for (const std::string& marker : spec.markers)
        if (!find(marker))
            settings.refuse(fmt::format("the model has no token {}, so it is another's", marker));
    for (const std::string& spelling : spec.placeholders)
        if (const auto token = find(spelling))
            return *token;
    settings.refuse(fmt::format("the model has no token {}, so it is another's", spec.placeholders.front()));
}

TowerFile check(const TowerFile::Text& text, const std::shared_ptr<const Checkpoint>& projector) {
    const Checkpoint& checkpoint = projector ? *projector : text.checkpoint;
    const TowerSettings settings(checkpoint);
    if (settings.kind().empty())
        fail("{} holds no vision tower.", checkpoint.path);
    auto measures = std::make_shared<Eyesight::Measures>(
        Eyesight::Measures{.spec = readTowerSpec(settings, text.spec), .path = checkpoint.path, .textWork = text.work});
    const TowerSpec& spec = measures->spec;
    for (const Extent size : extremeSizes)
        for (const PictureTile& tile : spec.cut(size, Detail::High).tiles)
            if (tile.size.width % spec.tokenSide() != 0 || tile.size.height % spec.tokenSide() != 0)
                settings.refuse("its tiles do not divide into whole tokens");
    if (spec.tappedLayers.size() > text.spec.layers.size() ||
        std::ranges::any_of(spec.tappedLayers, [&](std::size_t layer) { return layer >= spec.layers; }))
        settings.refuse("it taps layers that are not there");
    if (spec.layers > 0 && spec.encoder.headWidth < 4)
        settings.refuse("its heads are too narrow");
    const Token placeholder = placeholderFor(settings, spec, text);
    WeightCensus census([&](const Matrix& matrix) {
        measures->bytes += storedBytes(matrix);
        measures->weights += matrix.rows * matrix.columns;
    });
    const Tower tower = buildTower(checkpoint, spec, text.spec.width, census);
    for (const EncoderLayer& layer : tower.layers)
        for (const Linear* linear : {&layer.queryKeyValue, &layer.output, &layer.feedForward.gate,
                                     &layer.feedForward.up, &layer.feedForward.down})
            measures->patchWeights += linear->parts.empty() ? 0 : linear->rows() * linear->columns();
    return {projector, measures, placeholder, identityOf(checkpoint)};
}

} // namespace

TowerFile TowerFile::find(const Text& text, const std::filesystem::path& projector) {
    const auto open = [&](const std::filesystem::path& path) {
        return check(text, std::make_shared<const Checkpoint>(openProjector(path)));
    };
    if (!projector.empty())
        return open(std::filesystem::absolute(projector));
    if (!TowerSettings(text.checkpoint).kind().empty())
        return check(text, nullptr);
    std::string problem;
    if (text.checkpoint.format == Checkpoint::Format::Gguf)
        for (const std::filesystem::path& path : projectorsBeside(text.checkpoint))
            try {
                return open(path);
            } catch (const Error& error) {
                problem = problem.empty() ? error.what() : problem;
            }
    if (problem.empty() && text.checkpoint.format == Checkpoint::Format::Gguf && mayHaveTower(text.spec))
        problem = "If its publisher offers an mmproj file, put that beside it.";
    throw Error(problem);
}

std::size_t TowerFile::longestTile() const {
    std::size_t longest = 0;
    for (const Extent size : extremeSizes)
        for (const PictureTile& tile : spec().cut(size, Detail::High).tiles)
            longest = std::max(longest, spec().tokensIn(tile.size));
    return longest;
}

PictureCost Eyesight::Measures::costOf(Extent tile) const {
    const auto tokens = static_cast<double>(spec.tokensIn(tile));
    const double patches = tokens * static_cast<double>(spec.mergedSide * spec.mergedSide);
    const double attention = 2 * patches * static_cast<double>(spec.layers * spec.encoder.width);
    const double work = patches * (static_cast<double>(patchWeights) + attention) +
                        tokens * static_cast<double>(weights - patchWeights);
    return {static_cast<int>(tokens), static_cast<int>(std::clamp(work / textWork, 1.0, 1e6))};
}

PictureCost Eyesight::costOf(const Picture& picture) const {
    PictureCost whole;
    if (picture.width == 0 || picture.height == 0)
        return whole;
    for (const PictureTile& tile : measures_->spec.cut({picture.width, picture.height}, picture.detail).tiles) {
        const PictureCost cost = measures_->costOf(tile.size);
        whole = {whole.tokens + cost.tokens, whole.effort + cost.effort};
    }
    return whole;
}

const std::filesystem::path& Eyesight::path() const {
    return measures_->path;
}

std::uint64_t Eyesight::bytes() const {
    return measures_->bytes;
}

} // namespace parlor
