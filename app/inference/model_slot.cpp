#include "app/inference/model_slot.h"

#include "engine/base/fail.h"
#include "engine/base/system/memory.h"

#include <spdlog/spdlog.h>

namespace parlor::app {
namespace {

int capacityFor(const ModelInfo& info, int context) {
    return context > 0 ? std::min(context, info.trainedContext) : info.defaultContext;
}

LoadOptions reportingTo(const ModelSlot::ProgressSink& sink, bool restoring, const std::stop_token& stop = {}) {
    sink({restoring, 0});
    return {.onProgress = [&sink, restoring](double fraction) { sink({restoring, fraction}); }, .stop = stop};
}

} // namespace

ModelSlot::ModelSlot(MemoryProbe probe, std::function<void()> makeRoom)
    : freeMemory_(std::move(probe)), makeRoom_(std::move(makeRoom)) {}

void ModelSlot::load(const ModelFile& file, const ModelSetup& setup, const std::stop_token& stop,
                     const ProgressSink& sink) {
    const auto needed = file.info().weightBytes +
                        std::max(memoryHeadroom, file.cacheBytes(capacityFor(file.info(), setup.context), setup.cache));
    // A draft model's size is not known yet, so it is given all the room there is. Hosts share out their free memory.
    if (!running_ || (needed <= freeMemory_() && setup.draft.empty() && setup.hosts.empty())) {
        start(file, setup, reportingTo(sink, false, stop));
        trimHeap();
        return;
    }

    spdlog::info("The two models may not fit together, so the old one is unloaded first");
    const ModelFile oldFile = running_->engine->file();
    const ModelSetup oldSetup = running_->setup;
    unload();
    try {
        start(file, setup, reportingTo(sink, false, stop));
    } catch (const std::exception& failure) {
        try {
            start(oldFile, oldSetup, reportingTo(sink, true));
        } catch (const std::exception& second) {
            fail("{} {} could not be loaded again either: {}", failure.what(), oldFile.info().name, second.what());
        }
        throw;
    }
}

void ModelSlot::start(const ModelFile& file, const ModelSetup& setup, LoadOptions options,
                      std::optional<int> capacity) {
    options.compute = setup.compute;
    options.threads = threads_.reading;
    options.hosts = setup.hosts;
    auto running = std::make_unique<Running>();
    running->setup = setup;
    if (!setup.draft.empty()) {
        try {
            options.draft = &running->draft.emplace(setup.draft, ModelFile::Use::Tokens);
            running->engine = std::make_unique<Engine>(file, options);
        } catch (const Cancelled&) {
            throw;
        } catch (const HostLost&) {
            throw;
        } catch (const Error& error) {
            // The model is of use without it.
            running->draftProblem = QString::fromUtf8(error.what());
            running->draft.reset();
            options.draft = nullptr;
        }
    }
    if (!running->engine)
        running->engine = std::make_unique<Engine>(file, options);
    if (options.stop.stop_requested())
        throw Cancelled();
    running->hosts = running->engine->hosts();
    running->engine->setThreads(threads_.reading, threads_.writing);
    try {
        running->caches = cachesFor(*running->engine, capacity.value_or(setup.context), setup.cache);
    } catch (const Error&) {
        // Only a loaded model's context can be changed, so its own must never keep it from loading.
        if (capacity || setup.context == 0)
            throw;
        running->caches = cachesFor(*running->engine, running->setup.context = 0, setup.cache);
    }
    running_ = std::move(running);
    noteWhatRuns();
}

/// The default is left to the engine, which shortens it where memory is short rather than refuse.
std::unique_ptr<ChatCaches> ModelSlot::cachesFor(Engine& engine, int context, CacheType type) const {
    const SessionOptions options{.context = std::min(context, engine.info().trainedContext), .cache = type};
    return std::make_unique<ChatCaches>(engine, options, folder_, freeMemory_, makeRoom_);
}

void ModelSlot::resize(int context) {
    if (!loaded_)
        return;
    // Not by waking it, since the old capacity may no longer fit.
    if (!running_)
        start(ModelFile(loaded_->info.path), loaded_->setup, {}, context);
    else if (running_->caches->capacity() != capacityFor(running_->engine->info(), context))
        running_->caches = cachesFor(*running_->engine, context, running_->setup.cache);
    running_->setup.context = context;
    noteWhatRuns();
}

void ModelSlot::unload() {
    sleep();
    loaded_.reset();
}

void ModelSlot::sleep() {
    running_.reset();
    trimHeap();
}

ChatCaches& ModelSlot::wake(const std::stop_token& stop) {
    if (!loaded_)
        fail("No model is loaded.");
    if (!running_) {
        spdlog::info("Waking {}", loaded_->info.name);
        if (freeMemory_() < loaded_->needs.at(loaded_->capacity).total() + memoryHeadroom)
            makeRoom_();
        start(ModelFile(loaded_->info.path), loaded_->setup, {.stop = stop}, loaded_->capacity);
    }
    return *running_->caches;
}

void ModelSlot::setThreads(Threads threads) {
    threads_ = threads;
    if (running_)
        running_->engine->setThreads(threads.reading, threads.writing);
}

void ModelSlot::noteWhatRuns() {
    const Engine& engine = *running_->engine;
    LoadedModel model{.info = engine.info(),
                      .setup = running_->setup,
                      .computeDescription = QString::fromStdString(engine.computeDescription()),
                      .capacity = running_->caches->capacity(),
                      .draftProblem = running_->draftProblem,
                      .hosts = running_->hosts};
    const auto note = [&](int context) {
        model.needs[context] =
            engine.file().memoryNeed(context, model.setup.cache, running_->draft ? &*running_->draft : nullptr);
    };
    for (qint64 context = 1; context < model.info.trainedContext; context *= 2)
        note(static_cast<int>(context));
    note(model.info.trainedContext);
    note(model.capacity);
    loaded_ = std::move(model);
}

} // namespace parlor::app
