#include "app/inference/model_slot.h"

#include "engine/base/fail.h"
#include "engine/base/memory.h"

#include <spdlog/spdlog.h>

namespace parlor::app {
namespace {

int capacityFor(const ModelInfo& info, int context) {
    return context > 0 ? std::min(context, info.trainedContext) : info.defaultContext;
}

/// The default is left to the engine, which shortens it where memory is short rather than refuse.
std::unique_ptr<Session> sessionFor(Engine& engine, int context) {
    return std::make_unique<Session>(engine,
                                     SessionOptions{.context = std::min(context, engine.info().trainedContext)});
}

LoadOptions reportingTo(const ModelSlot::ProgressSink& sink, bool restoring, const std::stop_token& stop = {}) {
    sink({restoring, 0});
    return {.onProgress = [&sink, restoring](double fraction) { sink({restoring, fraction}); }, .stop = stop};
}

} // namespace

ModelSlot::ModelSlot(MemoryProbe probe) : freeMemory_(std::move(probe)) {}

void ModelSlot::load(const ModelFile& file, const ModelSetup& setup, const std::stop_token& stop,
                     const ProgressSink& sink) {
    const auto needed =
        file.info().weightBytes + std::max(memoryHeadroom, file.cacheBytes(capacityFor(file.info(), setup.context)));
    if (!running_ || needed <= freeMemory_()) {
        running_ = start(file, setup, reportingTo(sink, false, stop));
        trimHeap();
        return;
    }

    spdlog::info("The two models do not fit together, so the old one is unloaded first");
    const ModelFile oldFile = running_->engine->file();
    const ModelSetup oldSetup = running_->setup;
    unload();
    try {
        running_ = start(file, setup, reportingTo(sink, false, stop));
    } catch (const std::exception& failure) {
        try {
            running_ = start(oldFile, oldSetup, reportingTo(sink, true));
        } catch (const std::exception& second) {
            fail("{} {} could not be loaded again either: {}", failure.what(), oldFile.info().name, second.what());
        }
        throw;
    }
}

std::unique_ptr<ModelSlot::Running> ModelSlot::start(const ModelFile& file, const ModelSetup& setup,
                                                     LoadOptions options) const {
    options.compute = setup.compute;
    options.threads = threads_;
    auto running = std::make_unique<Running>();
    running->setup = setup;
    running->engine = std::make_unique<Engine>(file, options);
    if (options.stop.stop_requested())
        throw Cancelled();
    running->session = sessionFor(*running->engine, setup.context);
    return running;
}

void ModelSlot::resize(int context) {
    if (!running_)
        return;
    if (capacityFor(running_->engine->info(), context) != running_->session->capacity())
        running_->session = sessionFor(*running_->engine, context);
    running_->setup.context = context;
}

void ModelSlot::unload() {
    running_.reset();
    trimHeap();
}

void ModelSlot::setThreads(int threads) {
    threads_ = threads;
    if (running_)
        running_->engine->setThreads(threads);
}

std::optional<LoadedModel> ModelSlot::describe() const {
    if (!running_)
        return std::nullopt;
    const Engine& engine = *running_->engine;
    const int capacity = running_->session->capacity();
    return LoadedModel{.info = engine.info(),
                       .setup = running_->setup,
                       .computeDescription = QString::fromStdString(engine.computeDescription()),
                       .capacity = capacity,
                       .cacheBytes = engine.file().cacheBytes(capacity)};
}

} // namespace parlor::app
