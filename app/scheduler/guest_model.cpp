#include "app/scheduler/guest_model.h"

#include "engine/base/system/memory.h"

#include <fmt/core.h>

namespace parlor::app {
namespace {

std::unique_ptr<RunningModel> loadIfItFits(const std::filesystem::path& path, const GuestSetup& guests, Threads threads,
                                           std::uint64_t freeBytes, const std::stop_token& stop) {
    const ModelSource source = ModelSource::open(path);
    const ModelInfo& info = source.file.info();
    const ModelSetup setup = guests.setupFor(info);
    const MemoryPlan plan(source.file,
                          {.cache = setup.cache, .batch = setup.batch, .quantize = setup.quantize, .guesses = false});
    if (const MemoryNeed need = plan.whole(setup.allowedContext(setup.context, info)); !need.fitsIn(freeBytes))
        throw NoRoomForGuest(info.name, need, freeBytes);
    return std::make_unique<RunningModel>(source, setup, threads, LoadOptions{.stop = stop});
}

} // namespace

NoRoomForGuest::NoRoomForGuest(const std::string& name, const MemoryNeed& need, std::uint64_t freeBytes)
    : Error(
          fmt::format("{} needs {} of memory, and only {} is free beside what is loaded. Load it in place of that, or "
                      "close other programs.",
                      name, describeBytes(need.withHeadroom()), describeBytes(freeBytes))),
      lackingBytes(need.withHeadroom() - freeBytes) {}

GuestModel::GuestModel(std::filesystem::path path, GuestSetup setup, Threads threads, std::uint64_t freeBytes,
                       std::function<void()> onLoaded)
    : path_(std::move(path)) {
    std::packaged_task load([this, setup = std::move(setup), threads, freeBytes](const std::stop_token& stop) {
        return loadIfItFits(path_, setup, threads, freeBytes, stop);
    });
    loading_ = load.get_future();
    loader_ =
        std::jthread([load = std::move(load), onLoaded = std::move(onLoaded)](const std::stop_token& stop) mutable {
            load(stop);
            onLoaded();
        });
}

RunningModel* GuestModel::get() {
    if (!model_ && loading_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
        model_ = loading_.get();
    return model_.get();
}

} // namespace parlor::app
