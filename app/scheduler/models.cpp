#include "app/scheduler/models.h"

#include "app/scheduler/guest_model.h"
#include "engine/base/fail.h"
#include "engine/base/system/memory.h"

#include <spdlog/spdlog.h>

namespace parlor::app {
namespace {

LoadOptions reportingTo(const Models::ProgressSink& sink, bool restoring, const std::stop_token& stop = {}) {
    if (!sink)
        return {.stop = stop};
    sink({restoring, 0});
    return {.onProgress = [&sink, restoring](double fraction) { sink({restoring, fraction}); }, .stop = stop};
}

bool fitsBesideAnother(const ModelFile& file, const ModelSetup& setup, std::uint64_t freeBytes) {
    // A draft model's size is not known yet, and hosts share out the layers by the memory that they have free.
    // The limit on locked memory would count both models.
    if (!setup.draft.empty() || !setup.hosts.empty() || setup.lockWeights)
        return false;
    const MemoryPlan plan(file, {setup.cache, setup.batch, setup.quantize});
    MemoryNeed need = plan.whole(setup.allowedContext(setup.context, file.info()));
    // A draft that is found is left out where it does not fit, and takes at most about this.
    if (setup.guesses && setup.findDraft != nullptr)
        need.draft += need.total() / 4;
    return need.fitsIn(freeBytes);
}

} // namespace

Models::Models(MemoryProbe probe, Users users) : freeMemory_(std::move(probe)), users_(std::move(users)) {}

Models::~Models() = default;

void Models::load(const ModelSource& source, const ModelSetup& setup, const std::stop_token& stop,
                  const ProgressSink& sink) {
    if (stop.stop_requested())
        throw Cancelled();
    releaseUsers();
    // A GPU takes as much of a model as it has room for.
    if (!main_ || (!main_->describe().gpu && fitsBesideAnother(source.file, setup, freeMemory_()))) {
        startMain(source, setup, reportingTo(sink, false, stop));
        trimHeap();
        return;
    }

    spdlog::info("The two models may not fit together, so the old one is unloaded first");
    const ModelSource oldSource = main_->source();
    const ModelSetup oldSetup = main_->describe().setup;
    stopMain();
    try {
        startMain(source, setup, reportingTo(sink, false, stop));
    } catch (const std::exception& failure) {
        try {
            startMain(oldSource, oldSetup, reportingTo(sink, true));
        } catch (const std::exception& second) {
            choose(std::nullopt);
            fail("{} {} could not be loaded again either: {}", failure.what(), oldSource.file.info().name,
                 second.what());
        }
        throw;
    }
}

void Models::resize(int context) {
    releaseUsers();
    if (!chosen_)
        return;
    // A sleeping model is not woken first, since its old capacity may no longer fit.
    if (!main_)
        startMain(ModelSource::open(chosen_->info.path, chosen_->setup.projector), chosen_->setup, {}, context);
    if (main_->resize(context))
        renewCaches();
    choose(main_->describe());
}

void Models::unload() {
    releaseUsers();
    stopMain();
    choose(std::nullopt);
}

void Models::sleep() {
    releaseUsers();
    stopMain();
    onSleepChanged(isAsleep());
}

RunningModel& Models::wake(const std::stop_token& stop) try {
    if (main_)
        return *main_;
    if (!chosen_)
        fail("No model is loaded.");
    spdlog::info("Waking {}", chosen_->info.name);
    if (chosen_->memory && !chosen_->memory->whole(chosen_->capacity).fitsIn(freeMemory_()))
        freeApiMemory();
    // The window's saved caches need the old capacity. `serve` saves none, so it takes the context anew.
    const int capacity = chosen_->setup.isStrict ? chosen_->setup.context : chosen_->capacity;
    startMain(ModelSource::open(chosen_->info.path, chosen_->setup.projector), chosen_->setup, {.stop = stop},
              capacity);
    onSleepChanged(false);
    onMoved(main_->describe());
    return *main_;
} catch (const HostLost& lost) {
    onHostLost(lost);
    throw;
}

std::shared_ptr<const Roster> Models::roster() const {
    const std::scoped_lock lock(rosterMutex_);
    return roster_;
}

std::string Models::mainName() const {
    const std::shared_ptr<const Roster> models = roster();
    const std::optional<LoadedModel>& model = models->main;
    return model ? model->info.name : "";
}

RunningModel* Models::guest(const std::filesystem::path& path) try {
    if (!guest_ || guest_->path() != path) {
        dropGuest();
        guest_ = std::make_unique<GuestModel>(path, guestSetup_, threads_, unclaimedMemory(), users_.guestLoaded);
    }
    RunningModel* model = guest_->get();
    if (model != loadedGuest_) {
        loadedGuest_ = model;
        publish();
    }
    return model;
} catch (const NoRoomForGuest& shortage) {
    dropGuest();
    if (!freeIdleCaches(shortage.lackingBytes))
        throw;
    return guest(path);
} catch (const std::exception&) {
    dropGuest();
    throw;
}

void Models::dropGuest() {
    guest_.reset();
    loadedGuest_ = nullptr;
    publish();
}

void Models::setGuestSetup(GuestSetup setup) {
    guestSetup_ = std::move(setup);
    publish();
}

Embedder& Models::embedder(const std::filesystem::path& path) try {
    const ModelSetup& setup = guestSetup_.setup;
    return embedders_.get(path, {setup.compute, threads_.reading, setup.quantize, setup.cache == CacheType::F32},
                          unclaimedMemory());
} catch (const NoRoomForGuest& shortage) {
    if (!freeIdleCaches(shortage.lackingBytes))
        throw;
    return embedder(path);
}

std::uint64_t Models::unclaimedMemory(const RunningModel* except) const {
    std::uint64_t bytes = freeMemory_();
    for (RunningModel* model : {main_.get(), loadedGuest_})
        if (model != nullptr && model != except)
            bytes -= std::min(bytes, model->apiCaches().unmetClaims());
    return bytes;
}

bool Models::freeIdleCaches(std::uint64_t bytes) {
    if (!main_ || main_->apiCaches().idleBytes() < bytes)
        return false;
    main_->apiCaches().dropIdle();
    trimHeap();
    return true;
}

void Models::freeApiMemory() {
    users_.abandonApi();
    dropGuest();
    dropEmbedders();
    if (main_)
        main_->apiCaches().clear();
}

void Models::showChat(std::int64_t chatId) {
    shownChat_ = chatId;
    freeHiddenChats();
}

void Models::freeHiddenChats() {
    if (caches_)
        caches_->keepOnly(shownChat_);
}

void Models::setThreads(Threads threads) {
    threads_ = threads;
    if (main_)
        main_->engine().setThreads(threads.reading, threads.writing);
}

void Models::checkHosts() try {
    if (main_)
        main_->engine().hosts();
} catch (const HostLost& lost) {
    onHostLost(lost);
}

void Models::checkGpu() {
    if (!main_ || !main_->followEngine())
        return;
    choose(main_->describe());
    onMoved(main_->describe());
}

void Models::startMain(const ModelSource& source, const ModelSetup& setup, const LoadOptions& options,
                       std::optional<int> capacity) {
    auto started = std::make_unique<RunningModel>(source, setup, threads_, options, capacity);
    caches_.reset();
    main_ = std::move(started);
    renewCaches();
    choose(main_->describe());
}

void Models::stopMain() {
    caches_.reset();
    main_.reset();
    publish();
    trimHeap();
}

void Models::renewCaches() {
    caches_ = std::make_unique<ChatCaches>(*main_, folder_, freeMemory_, [this] { freeApiMemory(); });
}

void Models::choose(std::optional<LoadedModel> model) {
    chosen_ = std::move(model);
    publish();
}

void Models::publish() {
    const auto guest = loadedGuest_ != nullptr ? std::optional(loadedGuest_->describe()) : std::nullopt;
    auto roster = std::make_shared<const Roster>(Roster{chosen_, main_ != nullptr, guest, guestSetup_});
    const std::scoped_lock lock(rosterMutex_);
    roster_.swap(roster);
}

void Models::releaseUsers() {
    users_.abandonAll();
    freeApiMemory();
}

} // namespace parlor::app
