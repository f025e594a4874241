#include "engine/session/sight.h"

#include "engine/base/fail.h"
#include "engine/base/memory_need.h"
#include "engine/base/system/memory.h"

#include <spdlog/spdlog.h>
#include <xxhash.h>

#include <algorithm>

namespace parlor {
namespace {

/// A few pictures, for edits and for other sessions. A chat's own cache holds all of its pictures.
constexpr std::size_t keptBytes = 96'000'000;
/// One tile of a large model may take more than that.
constexpr std::size_t fewestKeptTiles = 3;

std::uint64_t hashOf(const std::string& text, std::uint64_t seed) {
    return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

} // namespace

Sight::Sight(const TowerFile& file, const Checkpoint& ownFiles, std::size_t textWidth, Device& device)
    : file_(file), checkpoint_(file.projector ? *file.projector : ownFiles), textWidth_(textWidth), device_(&device),
      identity_(hashOf(file.identity, 0)) {}

void Sight::moveTo(Device& device) {
    tower_.reset();
    weights_.reset();
    device_ = &device;
}

Cut Sight::cut(const Picture& picture) const {
    if (picture.width == 0 || picture.height == 0 || picture.width > Picture::mostPixels / picture.height)
        fail("A picture of {} by {} pixels cannot be shown to a model: it must have from 1 to {} million.",
             picture.width, picture.height, Picture::mostPixels / 1'000'000);
    if (picture.key.empty() || !picture.decode)
        fail("A picture needs a key and a way to decode it.");
    return file_.spec().cut({picture.width, picture.height}, picture.detail);
}

WantedTile Sight::want(const Picture& picture, const PictureTile& tile) const {
    std::string description = fmt::format("{} {} {} {} {}", static_cast<int>(file_.spec().filter), tile.left, tile.top,
                                          tile.size.width, tile.size.height);
    for (const Extent size : tile.sizes)
        description += fmt::format(" {}x{}", size.width, size.height);
    return {hashOf(description, hashOf(picture.key, identity_)), picture, tile, file_.measures->costOf(tile.size)};
}

PictureMarkup Sight::markUp(std::span<const Message> messages, const Tokenizer& tokenizer,
                            std::vector<WantedTile>& tiles) const {
    PictureMarkup markup{file_.spec().slot, file_.spec().slotInText};
    for (const Message& message : messages)
        for (const Picture& picture : message.pictures) {
            const Cut parts = cut(picture);
            std::string& text = markup.texts.emplace_back();
            for (const PictureTile& tile : parts.tiles) {
                text += tile.before;
                for (int tokens = tiles.emplace_back(want(picture, tile)).cost.tokens; tokens > 0; --tokens)
                    text += tokenizer.spelling(file_.placeholder);
            }
            text += parts.after;
        }
    return markup;
}

std::vector<PictureSpan> Sight::findSpans(std::span<const Token> prompt, std::span<const WantedTile> tiles) const {
    std::vector<PictureSpan> spans;
    auto next = prompt.begin();
    for (const WantedTile& wanted : tiles) {
        const auto start = std::find(next, prompt.end(), file_.placeholder);
        next = start + std::min<std::ptrdiff_t>(wanted.cost.tokens, prompt.end() - start);
        if (std::count(start, next, file_.placeholder) != wanted.cost.tokens)
            fail("The chat template or the tokenizer has changed a picture's tokens.");
        const auto rows = static_cast<std::size_t>(wanted.cost.tokens);
        spans.push_back({.position = static_cast<std::size_t>(start - prompt.begin()),
                         .tile = wanted.id,
                         .rows = {0, rows},
                         .tileRows = rows,
                         .columns = file_.spec().keepsGrid ? wanted.tile.size.width / file_.spec().tokenSide() : 0});
    }
    return spans;
}

EncodedTile Sight::recall(std::uint64_t id) {
    const auto found = std::ranges::find(latest_, id, [](const auto& entry) { return entry.first; });
    if (found == latest_.end())
        return nullptr;
    latest_.splice(latest_.begin(), latest_, found);
    return found->second;
}

void Sight::keep(std::uint64_t id, const EncodedTile& rows) {
    latest_.emplace_front(id, rows);
    std::size_t bytes = 0;
    std::size_t tiles = 0;
    latest_.remove_if([&](const auto& entry) {
        bytes += entry.second->size() * sizeof(float);
        return ++tiles > fewestKeptTiles && bytes > keptBytes;
    });
}

std::unique_ptr<TileEncoding> Sight::begin(const Pixels& picture, const PictureTile& tile, WeightType cacheType,
                                           const std::stop_token& stop) {
    if (!tower_) {
        checkFiles();
        const MemoryNeed need{.weights = file_.measures->bytes};
        weights_ = device_->makeWeightStore(
            {.fileBytes = need.weights, .leaveMapped = !need.fitsIn(freeMemory()), .stop = stop});
        tower_ = buildTower(checkpoint_, file_.spec(), textWidth_, *weights_);
        spdlog::info("Loaded the vision tower of {}", toUtf8(checkpoint_.path));
    }
    return std::make_unique<TileEncoding>(*device_, file_.spec(), *tower_,
                                          Patches(file_.spec(), *tower_, picture, tile),
                                          cacheType == WeightType::F32 ? cacheType : WeightType::F16);
}

void Sight::checkFiles() const {
    for (const auto& file : checkpoint_.files)
        file->checkUnchanged();
}

} // namespace parlor
