#include "app/server/dialects/ollama_models.h"

#include <fmt/core.h>

namespace parlor::server {
namespace {

std::string parameterSize(std::uint64_t parameters) {
    const auto count = static_cast<double>(parameters);
    return parameters == 0 ? ""
           : count >= 1e9  ? fmt::format("{:.1f}B", count / 1e9)
                           : fmt::format("{:.0f}M", count / 1e6);
}

Json detailsOf(const LibraryModel& model) {
    return {{"parent_model", ""},
            {"format", model.isFolder ? "safetensors" : "gguf"},
            {"family", model.architecture},
            {"families", Json::array({model.architecture})},
            {"parameter_size", parameterSize(model.parameters)},
            {"quantization_level", model.quantization}};
}

Json tagOf(const LibraryModel& model) {
    // Clients tell models apart by it, and cut it to a length. Hashing the weights would take minutes.
    const std::size_t hash = std::hash<std::string>()(fmt::format("{} {} {}", model.name, model.bytes, model.changed));
    return {{"name", model.name},
            {"model", model.name},
            {"modified_at", timeText(model.changed)},
            {"size", model.bytes},
            {"digest", fmt::format("{0:016x}{0:016x}{0:016x}{0:016x}", hash)},
            {"details", detailsOf(model)}};
}

Json capabilitiesOf(const ModelInfo& info) {
    // Any model takes tools, through a plain prompt if need be.
    Json capabilities = Json::array({"completion", "tools"});
    const auto mentions = [&](const char* marker) { return info.chatTemplate.find(marker) != std::string::npos; };
    if (info.canToggleThinking || mentions("</think>") || mentions("reasoning_effort") || mentions("[THINK]"))
        capabilities.push_back("thinking");
    if (info.eyesight)
        capabilities.push_back("vision");
    if (info.canInfill)
        capabilities.push_back("insert");
    return capabilities;
}

/// Clients ask what a model can do before they choose a route for it.
LibraryModel modelThatWouldAnswer(const std::string& name, Catalogue& catalogue) {
    std::optional<LibraryModel> model;
    try {
        model = catalogue.find(name);
    } catch (const ApiError&) {
        const std::optional<LibraryModel> embedder = catalogue.embedderCalled(name, LibraryModel::Kind::Embedding);
        if (!embedder)
            throw;
        model = embedder;
    }
    if (!model && name.find("embed") != std::string::npos)
        return catalogue.embedder(name, LibraryModel::Kind::Embedding);
    return model.value_or(LibraryModel());
}

} // namespace

void listTags(Exchange& exchange) {
    Json models = Json::array();
    for (const LibraryModel& model : exchange.services.catalogue.all())
        if (model.kind != LibraryModel::Kind::Ranking)
            models.push_back(tagOf(model));
    exchange.send({{"models", models}});
}

/// Clients take it as a share of the size, though weights need not have their stored size on a GPU.
std::uint64_t bytesOnGpu(const LibraryModel& entry, const app::LoadedModel& loaded) {
    if (!loaded.gpu)
        return 0;
    const auto size = static_cast<std::uint64_t>(entry.bytes);
    const bool isWhole = std::cmp_equal(loaded.gpu->layers, loaded.info.layers) && !loaded.gpu->leavesExperts;
    return isWhole ? size : std::min(size, loaded.gpu->weightBytes);
}

void listRunning(Exchange& exchange) {
    // Ollama gives a model that stays loaded a time that is far off.
    constexpr std::int64_t century = 100LL * 365 * 24 * 3600 * 1000;
    const auto roster = exchange.services.dispatcher.roster();
    Json models = Json::array();
    const auto add = [&](const LibraryModel& entry, const app::LoadedModel& loaded) {
        models.emplace_back(tagOf(entry))
            .update({{"expires_at", timeText(millisecondsNow() + century)},
                     {"size_vram", bytesOnGpu(entry, loaded)},
                     {"context_length", loaded.capacity}});
    };
    if (const std::optional<app::LoadedModel>& loaded = roster->main; loaded && roster->isAwake)
        add(Catalogue::entryOf(loaded->info), *loaded);
    if (const std::optional<app::LoadedModel>& guest = roster->guest)
        for (const LibraryModel& model : exchange.services.catalogue.all())
            if (model.path == guest->info.path)
                add(model, *guest);
    exchange.send({{"models", models}});
}

void showModel(Exchange& exchange) {
    const Field body = exchange.readBody();
    Catalogue& catalogue = exchange.services.catalogue;
    LibraryModel model = modelThatWouldAnswer(firstGiven({body["name"], body["model"]}).stringOr(""), catalogue);
    Json shown = {{"modelfile", ""}, {"parameters", ""}, {"template", ""}};
    if (model.kind == LibraryModel::Kind::Embedding || model.kind == LibraryModel::Kind::Ranking) {
        shown["model_info"] = {{"general.architecture", model.architecture}, {"general.basename", model.name}};
        shown["capabilities"] =
            model.kind == LibraryModel::Kind::Embedding ? Json::array({"embedding"}) : Json::array();
    } else {
        const ServedModel served = catalogue.describe(model);
        const ModelInfo& info = served.info;
        model = Catalogue::entryOf(info);
        shown["template"] = info.chatTemplate;
        shown["model_info"] = {
            {"general.architecture", info.architecture},       {"general.basename", info.name},
            {"general.parameter_count", info.parameters},      {info.architecture + ".context_length", served.context},
            {info.architecture + ".block_count", info.layers}, {info.architecture + ".vocab_size", info.vocabulary}};
        shown["capabilities"] = capabilitiesOf(info);
    }
    shown["details"] = detailsOf(model);
    shown["modified_at"] = timeText(model.changed);
    exchange.send(shown);
}

} // namespace parlor::server
