#include "app/server/models.h"

#include "app/server/api_error.h"
#include "engine/base/system/memory.h"
#include "engine/session/tuning.h"

#include <fmt/core.h>

namespace parlor::server {
namespace {

SessionOptions within(const ModelInfo& model, SessionOptions options) {
    options.context = std::min(options.context, model.trainedContext);
    return options;
}

std::unique_ptr<Engine> loadIfItFits(const std::filesystem::path& path, const Setup& setup,
                                     const std::stop_token& stop) try {
    const ModelFile file(path);
    const SessionOptions session = within(file.info(), setup.session);
    const int context = session.context > 0 ? session.context : file.info().defaultContext;
    const std::uint64_t needed = file.memoryNeed(context, session.cache).total() + memoryHeadroom;
    if (const std::uint64_t available = freeMemory(); needed > available)
        throw ApiError(503,
                       fmt::format("{} needs {} of memory, and only {} is free beside what is loaded. Load it in place "
                                   "of that, or close other programs.",
                                   file.info().name, describeBytes(needed), describeBytes(available)),
                       "insufficient_memory", "model");
    LoadOptions options = setup.load;
    options.stop = stop;
    return std::make_unique<Engine>(file, options);
} catch (const ApiError&) {
    throw;
} catch (const std::exception& error) {
    throw ApiError(503, error.what(), "model_unavailable", "model");
}

} // namespace

Session& ServedModel::sessionFor(Endpoint endpoint) try {
    std::optional<Session>& session = endpoint == Endpoint::Chat ? chat_ : completions_;
    return session ? *session : session.emplace(engine, options_);
} catch (const Error& error) {
    throw ApiError(503, error.what(), "insufficient_memory");
}

GuestModel::GuestModel(std::filesystem::path modelPath, const Setup& setup, std::function<void()> onLoaded)
    : path(std::move(modelPath)), files_(path), options_(setup.session) {
    std::packaged_task load([this, setup](const std::stop_token& stop) { return loadIfItFits(path, setup, stop); });
    loading_ = load.get_future();
    loader_ =
        std::jthread([load = std::move(load), onLoaded = std::move(onLoaded)](const std::stop_token& stop) mutable {
            load(stop);
            onLoaded();
        });
}

ServedModel* GuestModel::get() {
    if (!served_ && loading_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
        engine_ = loading_.get();
        served_.emplace(*engine_, files_, within(engine_->info(), options_));
    }
    return served_ ? &*served_ : nullptr;
}

} // namespace parlor::server
