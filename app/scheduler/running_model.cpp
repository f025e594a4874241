#include "app/scheduler/running_model.h"

#include <utility>

namespace parlor::app {

ModelSource ModelSource::open(const std::filesystem::path& path, const std::filesystem::path& projector) {
    // Noted first, so that a file which is replaced during the check is seen to have been.
    FileIdentities identities(path);
    ModelFile file(path, ModelFile::Use::Text, projector);
    if (file.info().path != path)
        identities = FileIdentities(file.info().path);
    return {std::move(file), std::move(identities)};
}

RunningModel::RunningModel(ModelSource source, const ModelSetup& setup, Threads threads, LoadOptions options,
                           std::optional<int> capacity)
    : source_(std::move(source)) {
    description_.setup = setup;
    options.threads = threads.reading;
    options.context = std::max(0, setup.allowedContext(capacity.value_or(setup.context), source_.file.info()));
    options.cache = setup.cache;
    loadEngine(options);
    if (options.stop.stop_requested())
        throw Cancelled();
    engine_->setThreads(threads.reading, threads.writing);
    describeEngine();
    description_.hosts = engine_->hosts();
    try {
        reserveSession(capacity.value_or(setup.context));
    } catch (const Error&) {
        if (setup.isStrict || capacity || setup.context == 0)
            throw;
        reserveSession(description_.setup.context = 0);
    }
}

void RunningModel::loadEngine(const LoadOptions& given) {
    const ModelSetup& setup = description_.setup;
    LoadOptions options = given;
    options.compute = setup.compute;
    options.quantize = setup.quantize;
    options.hosts = setup.hosts;
    options.lockWeights = setup.lockWeights;
    options.guesses = setup.guesses;
    options.findDraft = setup.findDraft;
    const DeviceChooser chooser(setup.device);
    DeviceDecision decision = chooser.decide(source_.file, options, setup.isStrict);
    options.gpu = decision.gpu;
    description_.deviceFindings = std::move(decision.findings);
    deviceNotices_ = std::move(decision.notices);
    const auto loadWith = [&](const ModelFile* draft) {
        options.draft = draft;
        engine_ = std::make_unique<Engine>(source_.file, options);
        description_.memory = engine_->memoryPlan(setup.cache, setup.batch);
        if (const std::optional<GpuShare>& share = engine_->gpu())
            chooser.noteShare(source_.file, options, *share);
    };
    if (!setup.draft.empty()) {
        try {
            const ModelFile draft(setup.draft, ModelFile::Use::Draft);
            return loadWith(&draft);
        } catch (const Cancelled&) {
            throw;
        } catch (const HostLost&) {
            throw;
        } catch (const Error& error) {
            if (setup.isStrict)
                throw;
            description_.draftProblem = error.what();
        }
    }
    loadWith(nullptr);
}

void RunningModel::describeEngine() {
    description_.info = engine_->info();
    description_.info.notices.insert(description_.info.notices.begin(), deviceNotices_.begin(), deviceNotices_.end());
    description_.computeDescription = engine_->computeDescription();
    description_.gpu = engine_->gpu();
}

bool RunningModel::followEngine() {
    if (!description_.gpu || engine_->gpu())
        return false;
    describeEngine();
    return true;
}

bool RunningModel::resize(int context) {
    const ModelInfo& info = description_.info;
    const int capacity = context > 0 ? description_.setup.allowedContext(context, info) : info.defaultContext;
    const bool differs = capacity != description_.capacity;
    if (differs)
        reserveSession(context);
    description_.setup.context = context;
    return differs;
}

std::uint64_t RunningModel::sessionBytes(int tokens) const {
    return description_.memory ? description_.memory->session(tokens).total() : 0;
}

bool RunningModel::hasRoomForSession(const MemoryProbe& freeMemory) const {
    // No headroom is asked for, since a want of room ends the API's reply.
    return !description_.hosts.empty() || sessionBytes(description_.capacity) <= freeMemory();
}

std::shared_ptr<Session> RunningModel::newSession() {
    return reserved_ ? std::exchange(reserved_, nullptr) : makeSession(description_.capacity);
}

std::shared_ptr<Session> RunningModel::makeSession(int context) const {
    const ModelSetup& setup = description_.setup;
    return std::make_shared<Session>(
        *engine_, SessionOptions{.context = context, .batch = setup.batch, .cache = setup.cache, .sinks = setup.sinks});
}

/// A context of 0 is left to the engine, which shortens its default where memory is short rather than refuse.
void RunningModel::reserveSession(int context) {
    reserved_ = makeSession(description_.setup.allowedContext(context, description_.info));
    description_.capacity = reserved_->capacity();
}

} // namespace parlor::app
