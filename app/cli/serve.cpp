#include "app/cli/library_application.h"
#include "app/cli/model_options.h"
#include "app/scheduler/scheduler.h"
#include "app/server/server.h"
#include "app/server/work/dispatcher.h"
#include "engine/session/model_checks.h"

#include <atomic>
#include <csignal>
#include <iostream>

namespace parlor::cli {
namespace {

std::atomic<bool> isAskedToEnd = false;

/// A signal's handler cannot wake the scheduler, so it never waits longer than this.
constexpr std::chrono::milliseconds betweenLooksAtSignals(200);

} // namespace

void serve(const Arguments& arguments) {
    server::checkAccess(arguments.access);
    const LibraryApplication application;
    std::vector<EmbedderInfo> embedders;
    const std::filesystem::path path = modelPath(arguments.model);
    const bool chats = !isEmbeddingModel(path);
    if (!chats)
        embedders.push_back(EmbedderFile(path).info());
    for (const std::string& model : arguments.embeddingModels)
        embedders.push_back(EmbedderFile(modelPath(model)).info());
    app::Scheduler scheduler;
    app::Models& models = scheduler.models();
    models.setThreads({arguments.threads, arguments.threads});
    if (chats)
        loadModel(models, arguments);
    const std::string name = chats ? models.mainName() : embedders.front().name;
    models.setGuestSetup({modelSetup(arguments)});
    scheduler.setPolicy({.speculate = arguments.speculate});
    std::optional<HostLost> lostHost;
    models.onHostLost = [&](const HostLost& lost) { lostHost = lost; };

    server::Dispatcher dispatcher(
        scheduler, {.templateSource = chatOptions(arguments).templateSource,
                    .sampling = [&](const ModelInfo& model) { return replyOptions(arguments, model).sampling; },
                    .embedders = std::move(embedders)});
    dispatcher.setParallel(arguments.parallelReplies);
    const server::Server server(arguments.access, dispatcher);
    for (const int signal : {SIGINT, SIGTERM})
        std::signal(signal, [](int) { isAskedToEnd = true; });
    std::cerr << "Serving " << name << ". Ctrl+C ends it.\n";
    std::cout << server.url() << '\n' << std::flush;

    // The model cannot come back from a lost host, but the requests that wait are told so first.
    while (!isAskedToEnd)
        if (!scheduler.turn(betweenLooksAtSignals) && lostHost)
            throw HostLost(*lostHost);
}

} // namespace parlor::cli
