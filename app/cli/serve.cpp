#include "app/cli/library_application.h"
#include "app/cli/model_options.h"
#include "app/server/runner.h"
#include "app/server/server.h"

#include <atomic>
#include <csignal>
#include <iostream>

namespace parlor::cli {
namespace {

std::atomic<bool> isAskedToEnd = false;

/// What the engine's thread sleeps on while it has no request.
class Bell {
public:
    void ring() {
        const std::lock_guard lock(mutex_);
        hasRung_ = true;
        rung_.notify_one();
    }

    /// Not for long, since a signal's handler cannot ring it.
    void wait() {
        std::unique_lock lock(mutex_);
        rung_.wait_for(lock, std::chrono::milliseconds(200), [this] { return hasRung_; });
        hasRung_ = false;
    }

private:
    std::mutex mutex_;
    std::condition_variable rung_;
    bool hasRung_ = false;
};

} // namespace

void serve(const Arguments& arguments) {
    server::checkAccess(arguments.access);
    const LibraryApplication application;
    std::unique_ptr<Engine> engine = loadEngine(arguments);
    const ModelInfo served = engine->info();
    const SessionOptions session = sessionOptions(arguments);
    // A context that cannot fit is better refused now than at each request.
    {
        const Session trial(*engine, session);
    }

    Bell bell;
    server::JobQueue queue([&] { bell.ring(); });
    queue.setLoadedModel(engine->info().name);
    server::Runner runner(queue);
    runner.setSetup({.load = loadOptions(arguments),
                     .session = session,
                     .speculate = replyOptions(arguments, engine->info()).speculate,
                     .templateSource = chatOptions(arguments).templateSource,
                     .sampling = [&](const ModelInfo& model) { return replyOptions(arguments, model).sampling; }});
    runner.setModel(*engine, server::ModelFiles(served.path));
    const server::Server server(arguments.access, queue);
    for (const int signal : {SIGINT, SIGTERM})
        std::signal(signal, [](int) { isAskedToEnd = true; });
    std::cerr << "Serving " << engine->info().name << ". Ctrl+C ends it.\n";
    std::cout << server.url() << '\n' << std::flush;

    const auto loadAgain = [&] {
        try {
            server::ModelFiles files(served.path);
            engine = loadEngine(arguments);
            runner.setModel(*engine, std::move(files));
        } catch (const std::exception& error) {
            // The file may be whole by the next request, and the library's other models can still be served.
            std::cerr << error.what() << '\n';
            runner.refuse(error.what());
        }
    };
    while (!isAskedToEnd) {
        try {
            const server::Job* job = runner.takeJob();
            if (job != nullptr && !engine && job->isFor(served)) {
                loadAgain();
            } else if (job == nullptr || !runner.step()) {
                bell.wait();
                if (engine)
                    engine->hosts(); // Throws if one is lost: the model cannot come back without a new start.
            }
        } catch (const FileChanged& error) {
            std::cerr << error.what() << '\n';
            runner.release();
            engine.reset();
        }
    }
}

} // namespace parlor::cli
