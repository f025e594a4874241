#include "app/cli/model_options.h"

#include "app/cli/files.h"
#include "app/cli/library_application.h"
#include "app/library/core/drafts.h"
#include "app/library/core/model_names.h"
#include "app/scheduler/models.h"
#include "app/storage/paths.h"
#include "engine/base/fail.h"
#include "engine/cluster/host_names.h"

#include <QStandardPaths>
#include <nlohmann/json.hpp>

#include <iostream>

namespace parlor::cli {
namespace {

std::vector<std::string> readHosts(const std::string& name) {
    const std::string text = readText(name);
    try {
        return cluster::parseHosts(text);
    } catch (const Error& error) {
        fail("{}: {}", label(name), error.what());
    }
}

Compute computeOf(const Arguments& arguments) {
    return arguments.exact ? Compute::Blas : arguments.compute;
}

void announceModel(const Arguments& arguments, const ModelInfo& model, const Engine& engine) {
    printNotices(model.notices);
    const app::DeviceWish& wish = arguments.device;
    if (const std::optional<GpuShare>& gpu = engine.gpu()) {
        if (gpu->layers < std::min(model.layers, wish.layers.value_or(model.layers)) ||
            (gpu->leavesExperts && !wish.leavesExperts))
            printNotices({fmt::format("The model runs on {}.", engine.computeDescription())});
        if (wish.leavesExperts && !gpu->leavesExperts)
            printNotices({"--cpu-experts is unused, since the model has none."});
    } else if (wish.layers > 0 || wish.leavesExperts) {
        printNotices({fmt::format("{} is unused, since the model runs on the CPU.",
                                  wish.leavesExperts ? "--cpu-experts" : "--gpu-layers")});
    }
    if (arguments.templateFile.empty())
        noteUnusedThinking(arguments, model.canToggleThinking);
}

std::unique_ptr<Engine> loadAsGiven(const Arguments& arguments, ModelFile::Use use, bool guesses) {
    const ModelFile file(modelPath(arguments.model), use, pathFromUtf8(arguments.projector));
    std::optional<ModelFile> draft;
    if (guesses && !arguments.draft.empty())
        draft.emplace(modelPath(arguments.draft), ModelFile::Use::Draft);
    LoadOptions options{.compute = computeOf(arguments),
                        .threads = arguments.threads,
                        .quantize = arguments.quantize,
                        .draft = draft ? &*draft : nullptr,
                        .lockWeights = arguments.lockWeights,
                        .guesses = guesses,
                        .findDraft = app::findDraft,
                        .context = sessionOptions(arguments).context,
                        .cache = sessionOptions(arguments).cache};
    if (arguments.hostsFile)
        options.hosts = readHosts(*arguments.hostsFile);
    const app::DeviceDecision decision = app::DeviceChooser(deviceWish(arguments)).decide(file, options, true);
    printNotices(decision.notices);
    options.gpu = decision.gpu;
    auto engine = std::make_unique<Engine>(file, options);
    announceModel(arguments, engine->info(), *engine);
    return engine;
}

} // namespace

std::filesystem::path modelPath(const std::string& given) {
    LibraryApplication::shareFolders();
    return app::locateModel(pathFromUtf8(given));
}

app::DeviceWish deviceWish(const Arguments& arguments) {
    LibraryApplication::shareFolders();
    app::DeviceWish wish = arguments.device;
    wish.records = app::pathOf(QStandardPaths::writableLocation(QStandardPaths::CacheLocation));
    return wish;
}

std::unique_ptr<Engine> loadEngine(const Arguments& arguments, ModelFile::Use use) {
    return loadAsGiven(arguments, use, false);
}

std::unique_ptr<Engine> loadEngineToReply(const Arguments& arguments, ModelFile::Use use) {
    return loadAsGiven(arguments, use, arguments.speculate);
}

void loadModel(app::Models& models, const Arguments& arguments) {
    const auto source = app::ModelSource::open(modelPath(arguments.model), pathFromUtf8(arguments.projector));
    app::ModelSetup setup = modelSetup(arguments);
    setup.isStrict = true;
    setup.projector = pathFromUtf8(arguments.projector);
    setup.lockWeights = arguments.lockWeights;
    setup.findDraft = app::findDraft;
    if (arguments.speculate && !arguments.draft.empty())
        setup.draft = modelPath(arguments.draft);
    if (arguments.hostsFile)
        setup.hosts = readHosts(*arguments.hostsFile);
    models.setThreads({arguments.threads, arguments.threads});
    models.load(source, setup);
    announceModel(arguments, models.wake().describe().info, models.wake().engine());
}

app::ModelSetup modelSetup(const Arguments& arguments) {
    const SessionOptions session = sessionOptions(arguments);
    return {.compute = computeOf(arguments),
            .context = session.context,
            .cache = session.cache,
            .quantize = arguments.quantize,
            .batch = session.batch,
            .sinks = session.sinks,
            .guesses = arguments.speculate,
            .device = deviceWish(arguments)};
}

SessionOptions sessionOptions(const Arguments& arguments, std::size_t defaultContext) {
    SessionOptions options = arguments.session;
    if (options.context == 0)
        options.context = static_cast<int>(defaultContext);
    if (arguments.exact)
        options.cache = CacheType::F32;
    return options;
}

ReplyOptions replyOptions(const Arguments& arguments, const ModelInfo& model) {
    const SamplingArguments& given = arguments.sampling;
    const Sampling& usual = model.recommended;
    return {.sampling = {.temperature = given.temperature.value_or(usual.temperature),
                         .topK = given.topK.value_or(usual.topK),
                         .topP = given.topP.value_or(usual.topP),
                         .minP = given.minP.value_or(usual.minP),
                         .repeatPenalty = given.repeatPenalty.value_or(usual.repeatPenalty),
                         .repeatLastN = given.repeatLastN.value_or(usual.repeatLastN),
                         .presencePenalty = given.presencePenalty.value_or(usual.presencePenalty),
                         .frequencyPenalty = given.frequencyPenalty.value_or(usual.frequencyPenalty),
                         .seed = given.seed},
            // Nothing else would end such a reply soon.
            .maxTokens = arguments.ignoreEos ? arguments.maxTokens.value_or(2048) : arguments.maxTokens,
            .ignoreEnd = arguments.ignoreEos,
            .speculate = arguments.speculate};
}

ChatOptions chatOptions(const Arguments& arguments) {
    ChatOptions options{.thinking = arguments.thinking, .templateVariables = arguments.templateVariables};
    const auto variables = nlohmann::json::parse(arguments.templateVariables, nullptr, false);
    for (const std::string name : {"messages", "add_generation_prompt"})
        if (variables.contains(name))
            printNotices({fmt::format("The variable {} is unused, since Parlor sets it.", name)});
    if (!arguments.templateFile.empty()) {
        options.templateSource = readText(arguments.templateFile);
        if (options.templateSource.empty())
            fail("{} is empty, and so holds no template.", label(arguments.templateFile));
    }
    return options;
}

void namingTemplateFile(const Arguments& arguments, const std::function<void()>& render) {
    try {
        render();
    } catch (const Error& error) {
        if (arguments.templateFile.empty())
            throw;
        fail("With the template {}: {}", arguments.templateFile, error.what());
    }
}

void noteUnusedThinking(const Arguments& arguments, bool templateHasSwitch) {
    if (arguments.thinking && !templateHasSwitch)
        printNotices({"--thinking is unused, since the chat template has no switch for it."});
}

void printNotices(const std::vector<std::string>& notices) {
    for (const std::string& notice : notices)
        std::cerr << "Note: " << notice << '\n';
}

} // namespace parlor::cli
