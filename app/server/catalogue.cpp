#include "app/server/catalogue.h"

#include "app/library/core/library_settings.h"
#include "app/library/core/model_names.h"
#include "app/library/core/verdicts.h"
#include "app/storage/paths.h"
#include "engine/session/model_checks.h"

#include <QDateTime>
#include <QFileInfo>

#include <fmt/core.h>

#include <algorithm>

namespace parlor::server {
namespace {

using ModelKind = LibraryModel::Kind;

constexpr std::chrono::seconds libraryLifetime(5);

ModelKind kindOf(const EmbedderInfo& embedder) {
    return embedder.ranks ? ModelKind::Ranking : ModelKind::Embedding;
}

const char* verbOf(ModelKind kind) {
    return kind == ModelKind::Chat ? "write" : kind == ModelKind::Ranking ? "rank" : "embed";
}

/// A chat model that is known not to run is tried all the same, since that gives the cause.
void checkKind(const LibraryModel& model, ModelKind wanted) {
    if (model.kind == wanted || (model.kind == ModelKind::Unusable && wanted == ModelKind::Chat))
        return;
    const std::string ability =
        model.kind == ModelKind::Unusable ? "" : fmt::format("{}s texts and ", verbOf(model.kind));
    throw ApiError::invalid("model", fmt::format("names {}, which {}cannot {} any{}.", model.name, ability,
                                                 verbOf(wanted), ability.empty() ? " texts" : ""));
}

bool isSameFile(const LibraryModel& one, const LibraryModel& other) {
    return one.path == other.path && one.bytes == other.bytes && one.changed == other.changed;
}

/// For one that is not known to chat.
void lookInto(LibraryModel& model) try {
    if (!isEmbeddingModel(model.path))
        return;
    const EmbedderFile file(model.path);
    model.kind = kindOf(file.info());
    model.architecture = file.info().architecture;
} catch (const Error&) {
    model.kind = ModelKind::Unusable;
}

LibraryModel entryAt(const std::string& name, const std::filesystem::path& path) {
    const QFileInfo file(path);
    return {.name = name,
            .path = path,
            .changed = file.exists() ? file.lastModified().toMSecsSinceEpoch() : 0,
            .isFolder = file.isDir()};
}

} // namespace

LibraryModel Catalogue::entryOf(const ModelInfo& loaded) {
    LibraryModel model = entryAt(loaded.name, loaded.path);
    model.path.clear();
    model.bytes = loaded.weightBytes;
    model.architecture = loaded.architecture;
    model.quantization = loaded.weightType;
    model.parameters = loaded.parameters;
    return model;
}

std::vector<LibraryModel> Catalogue::all() {
    std::vector<LibraryModel> models;
    const auto roster = dispatcher_.roster();
    if (const auto& loaded = roster->main)
        models.push_back(entryOf(loaded->info));
    for (const LibraryModel& model : library())
        if (model.kind != ModelKind::Unusable && std::ranges::count(models, model.name, &LibraryModel::name) == 0)
            models.push_back(model);
    std::ranges::stable_sort(models, {}, &LibraryModel::kind);
    return models;
}

LibraryModel Catalogue::called(const std::string& name) {
    const std::optional<LibraryModel> model = find(name);
    if (!model || model->kind == ModelKind::Unusable)
        throw modelNotFound(name, {});
    const auto roster = dispatcher_.roster();
    const auto& loaded = roster->main;
    return model->path.empty() && loaded ? entryOf(loaded->info) : *model;
}

LibraryModel Catalogue::chatModel(const std::string& name) {
    LibraryModel model = find(name).value_or(LibraryModel());
    checkKind(model, ModelKind::Chat);
    return model;
}

LibraryModel Catalogue::embedder(const std::string& name, ModelKind kind) {
    if (const std::optional<LibraryModel> named = embedderCalled(name, kind))
        return *named;
    if (const std::optional<LibraryModel> other = name.empty() ? std::nullopt : find(name))
        checkKind(*other, kind);
    const std::vector<LibraryModel> models = allOf(kind, name);
    if (models.empty())
        throw ApiError(404,
                       fmt::format("There is no model to {} texts. Download one into Parlor's library, or give one to "
                                   "`parlor-cli serve` with --embedding-model.",
                                   verbOf(kind)),
                       "model_not_found", "model");
    if (const std::optional<LibraryModel> usual = usualOf(models))
        return *usual;
    throw modelNotFound(name, models);
}

std::optional<LibraryModel> Catalogue::embedderCalled(const std::string& name, ModelKind kind) {
    const std::vector<LibraryModel> models = allOf(kind, name);
    const std::optional<LibraryModel> usual = usualOf(models);
    const std::optional<LibraryModel> named = findModel(name, usual ? usual->name : "", models);
    return named && named->path.empty() ? usual : named;
}

/// The vectors of two models cannot be compared, so none is picked from several.
std::optional<LibraryModel> Catalogue::usualOf(const std::vector<LibraryModel>& models) const {
    const auto isGiven = [&](const EmbedderInfo& given) { return given.path == models.front().path; };
    if (models.empty() || (models.size() > 1 && std::ranges::none_of(dispatcher_.options().embedders, isGiven)))
        return std::nullopt;
    return models.front();
}

std::vector<LibraryModel> Catalogue::allOf(ModelKind kind, const std::string& sought) {
    std::vector<LibraryModel> models = library(sought);
    std::erase_if(models, [&](const LibraryModel& model) { return model.kind != kind; });
    return models;
}

ServedModel Catalogue::describe(const LibraryModel& chatModel) {
    const auto roster = dispatcher_.roster();
    if (chatModel.path.empty() && !roster->main)
        throw noModel();
    if (const auto& loaded = roster->main; loaded && (chatModel.path.empty() || chatModel.path == loaded->info.path))
        return {loaded->info, loaded->capacity};
    if (const auto& guest = roster->guest; guest && chatModel.path == guest->info.path)
        return {guest->info, guest->capacity};

    const std::lock_guard lock(describing_);
    try {
        if (!description_ || !isSameFile(described_, chatModel))
            description_ = ModelFile(chatModel.path).info();
    } catch (const Error& error) {
        throw ApiError(503, error.what(), "model_unavailable", "model");
    }
    described_ = chatModel;
    const ModelInfo& info = *description_;
    const app::ModelSetup setup = roster->guests.setupFor(info);
    return {info, setup.context > 0 ? setup.allowedContext(setup.context, info) : info.defaultContext};
}

std::optional<LibraryModel> Catalogue::find(const std::string& name) {
    const auto roster = dispatcher_.roster();
    const auto& model = roster->main;
    const std::string loaded = model ? model->info.name : "";
    if (name.empty() || name == loaded)
        return LibraryModel{loaded};
    return findModel(name, loaded, library(name));
}

/// A name that is new to it has it look again, since that model may only just have come.
std::vector<LibraryModel> Catalogue::library(const std::string& sought) {
    const std::lock_guard lock(mutex_);
    const bool hasExpired = Clock::now() >= expiry_;
    if (hasExpired) {
        soughtNames_.clear();
        expiry_ = Clock::now() + libraryLifetime;
    }
    const bool isUnlisted = !sought.empty() && std::ranges::count(library_, sought, &LibraryModel::name) == 0;
    if ((isUnlisted && soughtNames_.insert(std::hash<std::string>()(sought)).second) || hasExpired)
        search();
    return library_;
}

void Catalogue::search() {
    std::vector<LibraryModel> models;
    for (const EmbedderInfo& given : dispatcher_.options().embedders) {
        LibraryModel& model = models.emplace_back(entryAt(given.name, given.path));
        model.kind = kindOf(given);
        model.bytes = given.weightBytes;
        model.architecture = given.architecture;
    }
    const app::Verdicts verdicts;
    for (const app::FoundModel& found : app::discoverModels(app::placesToLook(app::LibrarySettings())).models) {
        const std::optional<app::Verdict> recalled = verdicts.recall(found);
        const app::Verdict verdict = recalled.value_or(app::Verdict());
        LibraryModel model{.name = app::listedName(found).toStdString(),
                           .path = app::pathOf(found.path),
                           .kind = verdict.runs() ? ModelKind::Chat : ModelKind::Unusable,
                           .bytes = static_cast<std::uint64_t>(found.bytes),
                           .changed = found.changed,
                           .architecture = verdict.architecture.toStdString(),
                           .quantization = verdict.quantization.toStdString(),
                           .parameters = static_cast<std::uint64_t>(verdict.parameters),
                           .isFolder = QFileInfo(found.path).isDir()};
        if (!recalled || !verdict.runs()) {
            const auto known = std::ranges::find_if(library_, [&](const auto& old) { return isSameFile(old, model); });
            if (known == library_.end() || (recalled && known->kind == ModelKind::Chat))
                lookInto(model);
            else
                std::tie(model.kind, model.architecture) = std::tie(known->kind, known->architecture);
        }
        models.push_back(std::move(model));
    }
    library_ = std::move(models);
}

} // namespace parlor::server
