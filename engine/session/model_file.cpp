#include "engine/base/fail.h"
#include "engine/decode/recommended.h"
#include "engine/formats/impostors.h"
#include "engine/model/families/families.h"
#include "engine/model/loading/build_model.h"
#include "engine/model/loading/prediction_heads.h"
#include "engine/session/internals.h"
#include "engine/text/infill.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace parlor {
namespace {

constexpr std::size_t denseBatch = 256;
/// Each expert sees only a few of a batch's tokens, to spread its unpacking over.
constexpr std::size_t expertBatch = 512;

/// Of the experts that a token does not go through.
std::uint64_t idleBytes(const Model& model) {
    std::uint64_t bytes = 0;
    for (const Layer& layer : model.layers) {
        if (!layer.experts)
            continue;
        const RouterSpec& router = layer.experts->router.spec;
        const FeedForward& expert = layer.experts->experts.front();
        for (const Linear* linear : {&expert.gate, &expert.up, &expert.down})
            for (const Matrix& part : linear->parts)
                bytes += storedBytes(part) * (router.experts - router.chosen);
    }
    return bytes;
}

/// Counts the matrices that `build` places, and shows each to `visit`.
Model buildCounting(Bulk& bulk, const auto& build, const auto& visit) {
    WeightCensus census([&](const Matrix& matrix) {
        bulk.weights += matrix.rows * matrix.columns;
        bulk.bytes += storedBytes(matrix);
        visit(matrix);
    });
    Model model = build(census);
    bulk.active = bulk.bytes - idleBytes(model);
    for (const Matrix& part : model.output.parts)
        bulk.output += storedBytes(part);
    return model;
}

/// A model runs without a head that is damaged, or of a form that Parlor does not know.
void checkHead(ModelFile::Contents& contents, ModelFile::Use use) {
    const Checkpoint& checkpoint = contents.checkpoint;
    contents.headSpec = readHeadSpec(checkpoint, contents.spec);
    if (!contents.headSpec)
        return;
    const auto isOfFirstLayer = [](const auto& entry) { return entry.first.starts_with("blk.0."); };
    const bool lacksFirstLayer =
        checkpoint.format == Checkpoint::Format::Gguf && std::ranges::none_of(checkpoint.tensors, isOfFirstLayer);
    contents.info.isPredictionHead = contents.spec.follows || lacksFirstLayer;
    if (contents.info.isPredictionHead && use != ModelFile::Use::Draft)
        refuseAccessory(checkpoint.path, "is a prediction head: it guesses ahead for its own model, and cannot chat.");
    try {
        const auto build = [&](WeightStore& weights) { return buildHead(checkpoint, *contents.headSpec, weights); };
        buildCounting(contents.headBulk, build, [](const Matrix&) {});
        contents.info.hasPredictionHead = true;
    } catch (const Error& error) {
        if (contents.info.isPredictionHead)
            throw;
        spdlog::warn("The prediction head is left out. {}", error.what());
        contents.headSpec.reset();
    }
}

void describe(ModelFile::Contents& contents) {
    const ModelSpec& spec = contents.spec;
    ModelInfo& info = contents.info;
    info.path = contents.checkpoint.path;
    info.name = nameOfModel(contents.checkpoint);
    info.architecture = spec.architecture;
    info.layers = static_cast<int>(spec.layers.size());
    info.vocabulary = static_cast<int>(spec.vocabulary);
    info.trainedContext = static_cast<int>(spec.trainedContext);
    const bool hasExperts =
        std::ranges::any_of(spec.layers, [](const LayerSpec& layer) { return layer.experts.has_value(); });
    contents.caches = {spec.cacheShapes(), hasExperts ? expertBatch : denseBatch};
    contents.identity = identityOf(contents.checkpoint);
    info.recommended = recommendedSampling(contents.checkpoint);
    if (std::string notice = noticeOfUnusedSampling(contents.checkpoint); !notice.empty())
        info.notices.push_back(std::move(notice));
}

void checkWeights(ModelFile::Contents& contents) {
    std::map<std::string, std::uint64_t> weightsOfType;
    const auto count = [&](const Matrix& matrix) {
        weightsOfType[matrix.foreign != nullptr ? matrix.foreign->typeName : std::string(traits(matrix.type).name)] +=
            matrix.rows * matrix.columns;
        contents.info.parameters += matrix.rows * matrix.columns;
        contents.info.weightBytes += storedBytes(matrix);
    };
    const auto build = [&](WeightStore& weights) { return buildModel(contents.checkpoint, contents.spec, weights); };
    const Model model = buildCounting(contents.bulk, build, count);
    contents.info.activeBytes = contents.bulk.active;
    if (!contents.spec.tiedOutput)
        count(model.embedding);
    if (model.layerEmbeddings)
        count(model.layerEmbeddings->table);
    const auto commonest = std::ranges::max_element(weightsOfType, {}, [](const auto& entry) { return entry.second; });
    contents.info.weightType = commonest->first;
}

void readText(ModelFile::Contents& contents, ModelFile::Use use) {
    try {
        const Tokenizer& tokenizer = contents.tokenizer.emplace(contents.checkpoint);
        contents.info.tokenizer.emplace(tokenizer);
        contents.info.canInfill = !infillPrompt(tokenizer, "", "").empty();
        const ChatFormat& format = contents.chatFormat.emplace(contents.checkpoint, tokenizer);
        contents.info.canToggleThinking = format.canToggleThinking();
        contents.info.thinksByDefault = format.thinksByDefault();
        contents.info.canCallTools = format.hasOwnTools();
        contents.info.hasChatTemplate = !format.isFallback();
        contents.info.chatTemplate = format.source();
    } catch (const Error& error) {
        // A broken template leaves plain completion, or a template of the user's.
        if (!contents.tokenizer && use == ModelFile::Use::Text)
            throw;
        contents.textError = error.what();
        if (contents.tokenizer)
            contents.info.notices.push_back(contents.textError);
    }
}

/// A model chats without a tower that is damaged, or of a form that Parlor does not know.
void findTower(ModelFile::Contents& contents, const std::filesystem::path& projector) try {
    // Towers multiply 16-bit numbers, and quantised text models 8-bit ones.
    constexpr double quantizedShare = 0.6;
    const Bulk& bulk = contents.bulk;
    const double weightsInByte = static_cast<double>(bulk.weights) / static_cast<double>(bulk.bytes);
    const double work =
        static_cast<double>(bulk.active - bulk.output) * weightsInByte * (weightsInByte > 0.5 ? quantizedShare : 1);
    const TowerFile& tower = contents.tower.emplace(
        TowerFile::find({contents.checkpoint, contents.spec, contents.requireTokenizer(), work}, projector));
    contents.info.eyesight.emplace(tower.measures);
    if (contents.spec.pictureView != PictureView::Causal)
        contents.caches.longestWhole = tower.longestTile();
} catch (const Error& error) {
    if (!projector.empty())
        throw;
    const std::string_view why = error.what();
    contents.info.blindness =
        fmt::format("{} cannot see pictures.{}{}", contents.info.name, why.empty() ? "" : " ", why);
}

} // namespace

ModelFile::ModelFile(const std::filesystem::path& path, Use use, const std::filesystem::path& projector) {
    auto contents = std::make_shared<Contents>();
    contents->checkpoint = openCheckpoint(path);
    contents->spec = readSpec(contents->checkpoint);
    checkHead(*contents, use);
    if (contents->info.isPredictionHead) {
        describe(*contents);
        contents_ = contents;
        return;
    }
    checkWeights(*contents);
    describe(*contents);
    readText(*contents, use);
    if (use != Use::Draft)
        findTower(*contents, projector);
    const auto& tokenizer = contents->tokenizer;
    contents->logitRules = LogitRules(contents->checkpoint, tokenizer ? &*tokenizer : nullptr);
    for (const std::string& notice : contents->logitRules.notices())
        contents->info.notices.push_back(notice);
    contents_ = contents;
    contents->info.defaultContext = MemoryPlan(*this).defaultContext();
    trimHeap();
}

const ModelInfo& ModelFile::info() const {
    return contents_->info;
}

const Tokenizer& ModelFile::Contents::requireTokenizer() const {
    if (!tokenizer)
        throw Error(textError);
    return *tokenizer;
}

const ChatFormat& ModelFile::Contents::requireChatFormat() const {
    if (!chatFormat)
        throw Error(textError);
    return *chatFormat;
}

} // namespace parlor
