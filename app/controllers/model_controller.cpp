#include "app/controllers/model_controller.h"

#include "app/inference/engine_thread.h"
#include "app/library/core/drafts.h"
#include "app/library/core/support.h"
#include "app/library/core/verdicts.h"
#include "app/settings/settings.h"
#include "app/storage/paths.h"
#include "engine/base/system/memory.h"

#include <QCoro/QCoroFuture>
#include <QDir>
#include <QPointer>

namespace parlor::app {

ModelController::ModelController(EngineThread& engine, Settings& settings) : engine_(engine), settings_(settings) {
    const auto applyThreads = [this] {
        const NumberSetting& threads = *settings_.threads();
        speeds()->chooseThreads(threads.isChosen() ? std::optional(threads.integer()) : std::nullopt);
    };
    connect(speeds(), &Speeds::changed, this, &ModelController::followSpeeds);
    connect(settings.threads(), &NumberSetting::edited, this, applyThreads);
    applyThreads();
    // Trials wait until the window has finished drawing, which would slow them.
    trialTimer_.setSingleShot(true);
    trialTimer_.setInterval(std::chrono::seconds(1));
    connect(&trialTimer_, &QTimer::timeout, this, [this] {
        if (std::vector<Trial> trials = speeds()->missingTrials(areTrialsRequested_); !trials.empty())
            engine_.runTrials(std::move(trials), areTrialsRequested_);
        else
            areTrialsRequested_ = false;
    });

    applyPreferences();
    applySetup();
    connect(settings.speed(), &SpeedSettings::changed, this, &ModelController::applyPreferences);
    connect(settings.speed(), &SpeedSettings::changed, this, &ModelController::applySetup);
    connect(settings.speed(), &SpeedSettings::draftModelChanged, this, &ModelController::applySetup);
    connect(&engine, &EngineThread::sleepChanged, this, [this](bool asleep) {
        asleep_ = asleep;
        emit asleepChanged();
    });
    connect(settings.context(), &NumberSetting::edited, this, &ModelController::applySetup);
    connect(&settings, &Settings::blasOnlyChanged, this, &ModelController::applySetup);
    connect(settings.hosts(), &HostSettings::inUseChanged, this, &ModelController::applySetup);
    connect(&engine, &EngineThread::hostLost, this, [this](const QString& problem) {
        if (pendingRequests_ > 0)
            return;
        showHostProblem(problem, {path(), Change::Model});
        unload();
    });
    connect(&engine, &EngineThread::modelMoved, this, [this](const LoadedModel& model) {
        if (model_ && model_->computeDescription != model.computeDescription)
            adopt(model);
    });
    connect(&engine, &EngineThread::idle, this, &ModelController::applySetup);
    connect(&engine, &EngineThread::loadProgressed, this, [this](LoadProgress progress) {
        progress_ = progress;
        emit progressChanged();
    });
}

ModelController::~ModelController() {
    cancel();
    // Quitting in mid-load is no crash.
    if (isLoading())
        settings_.setModelBeingLoaded({});
}

void ModelController::open(const QString& path) {
    load(QFileInfo(path).absoluteFilePath(), Change::Choice);
}

void ModelController::openAgain(const QString& path) {
    load(path, Change::Model);
}

void ModelController::lookForDraft() {
    hasNewDraft_ = true;
    applySetup();
}

void ModelController::openUrl(const QUrl& url) {
    if (url.isLocalFile())
        open(url.toLocalFile());
    else
        setProblem(tr("%1 is not a file on this computer. Download it first, then open it.").arg(url.toString()));
}

void ModelController::cancel() {
    stop_.request_stop();
}

void ModelController::unload() {
    cancel();
    follow(engine_.unload(), Change::Model);
}

void ModelController::measureAgain() {
    areTrialsRequested_ = true;
    speeds()->forgetLoadedModel();
}

void ModelController::measureDevices() {
    measuresDevicesSince_ = DeviceRecords(wantedDevice().records).startAfresh();
    devices_.look();
    applySetup();
}

void ModelController::retry(bool spread) {
    if (!failedLoad_)
        return;
    const FailedLoad failed = *failedLoad_;
    setProblem({});
    settings_.hosts()->spread(spread);
    if (failed.path != path() || pendingRequests_ > 0)
        load(failed.path, failed.change);
}

void ModelController::showHostProblem(const QString& problem, FailedLoad failed) {
    problem_ = problem;
    failedLoad_ = std::move(failed);
    emit problemChanged();
}

void ModelController::reopenLast() {
    const QString crashed = settings_.modelBeingLoaded();
    const QString last = settings_.lastModel();
    if (!crashed.isEmpty() && crashed == last)
        settings_.setLastModel({});
    settings_.setModelBeingLoaded({});
    if (!last.isEmpty() && last != crashed)
        openAgain(last);
    if (!crashed.isEmpty())
        setProblem(tr("Parlor closed unexpectedly while loading %1, so it was not opened again.").arg(crashed));
    emit modelChanged();
}

QFuture<void> ModelController::settled() {
    if (pendingRequests_ == 0) {
#if QT_VERSION >= QT_VERSION_CHECK(6, 6, 0)
        return QtFuture::makeReadyVoidFuture();
#else
        return QtFuture::makeReadyFuture();
#endif
    }
    if (!settled_)
        settled_.emplace().start();
    return settled_->future();
}

void ModelController::load(const QString& path, Change change) {
    cancel();
    stop_ = {};
    hasNewDraft_ = false;
    if (change != Change::Setup)
        measuresDevicesSince_ = 0;
    setProblem({});
    progress_ = {};
    emit progressChanged();
    const QString fileName = QDir(path).dirName();
    settings_.setModelBeingLoaded(path);
    setLoadingName(fileName.isEmpty() ? path : fileName);
    follow(engine_.load({pathOf(path), wantedSetup(path), stop_.get_token()}), change);
}

QCoro::Task<> ModelController::follow(QFuture<ModelResult> request, Change change) {
    const QPointer self(this);
    ++pendingRequests_;
    const ModelResult result = co_await request;
    if (!self)
        co_return;

    adopt(result.model);
    if (change == Change::Choice && result.outcome == ModelResult::Outcome::Done)
        emit chosen();
    if (result.isAboutHosts)
        showHostProblem(result.error, {nextPath(), change});
    else if (result.outcome == ModelResult::Outcome::Failed)
        setProblem(result.error);
    if (change == Change::Setup && result.outcome != ModelResult::Outcome::Done && result.model &&
        pendingRequests_ == 1) {
        // The panel goes back to showing what is in use, unless a later request is to have what it shows.
        const ModelSetup kept = result.model->setup;
        settings_.hosts()->setInUse(kept.hosts);
        settings_.setBlasOnly(kept.compute == Compute::Blas);
        settings_.speed()->setSmallCache(kept.cache == CacheType::Q8_0);
        settings_.speed()->setLockWeights(kept.lockWeights);
        const DeviceWish::Kind device = kept.device.kind;
        settings_.speed()->setDevice(device == DeviceWish::Kind::Gpu   ? QString::fromStdString(kept.device.name)
                                     : device == DeviceWish::Kind::Cpu ? "cpu"
                                                                       : "auto");
        measuresDevicesSince_ = kept.device.measuresSince;
        settings_.speed()->gpuLayers()->choose(kept.device.layers);
        if (!kept.draft.empty() || changesDrafter(wantedSetup(path())))
            settings_.speed()->setSpeculate(kept.guesses);
        if (settings_.speed()->speculates())
            settings_.speed()->setDraftModel(toQString(kept.draft));
        settings_.context()->choose(kept.context > 0 ? std::optional<double>(kept.context) : std::nullopt);
    }
    if (--pendingRequests_ > 0)
        co_return;

    settings_.setModelBeingLoaded({});
    setLoadingName({});
    applySetup();
    if (pendingRequests_ == 0 && settled_) {
        settled_->finish();
        settled_.reset();
    }
}

void ModelController::adopt(std::optional<LoadedModel> model) {
    const bool isAnother = model && (!model_ || model_->info.path != model->info.path);
    if (model) {
        settings_.adoptModel(model->info);
    } else {
        settings_.dropModel();
        setNotice({});
    }
    if (model && isAnother) {
        areTrialsRequested_ = false;
        settings_.setLastModel(toQString(model->info.path));
    }
    // The notices depend on the hosts, the device and locking too.
    if (model && (isAnother || !model_ || model_->info.notices != model->info.notices)) {
        QStringList notices;
        for (const std::string& notice : model->info.notices)
            notices << QString::fromStdString(notice);
        setNotice(notices.join(u'\n'));
    }
    model_ = std::move(model);
    devices_.setModel(model_);
    emit modelChanged();
}

/// Waits for a reply under way, which would otherwise be lost with its cache.
void ModelController::applySetup() {
    const ModelSetup wanted = wantedSetup(path());
    engine_.setGuestSetup(wantedGuestSetup());
    if (!model_ || pendingRequests_ > 0 || engine_.isReplying())
        return;
    if (wanted.compute != model_->setup.compute || wanted.draft != model_->setup.draft ||
        wanted.cache != model_->setup.cache || wanted.hosts != model_->setup.hosts ||
        wanted.lockWeights != model_->setup.lockWeights || wanted.device != model_->setup.device ||
        changesDrafter(wanted))
        load(toQString(model_->info.path), Change::Setup);
    else if (wanted.context != model_->setup.context)
        follow(engine_.resize(wanted.context), Change::Setup);
}

/// A model that has no drafter need not load again to stop guessing.
bool ModelController::changesDrafter(const ModelSetup& wanted) const {
    return model_ && (wanted.guesses ? !model_->setup.guesses || hasNewDraft_ : !model_->info.drafter.empty());
}

void ModelController::applyPreferences() {
    SpeedSettings& speed = *settings_.speed();
    engine_.setPreferences({.speculate = speed.speculates(),
                            .readAhead = speed.readAhead() != SpeedSettings::Never,
                            .readAheadOnBattery = speed.readAhead() == SpeedSettings::Always,
                            .cacheLimit = static_cast<std::uint64_t>(speed.cacheLimit()->value() * 1e9),
                            .sleepAfter = std::chrono::minutes(speed.idleMinutes()->integer())});
}

void ModelController::followSpeeds() {
    if (const Threads threads = speeds()->threads(); std::exchange(threads_, threads) != threads)
        engine_.setThreads(threads);
    trialTimer_.start();
}

ModelSetup ModelController::wantedSetup(const QString& path) const {
    return {.compute = settings_.blasOnly() ? Compute::Blas : Compute::Auto,
            .context = settings_.contextFor(path),
            .draft = pathOf(settings_.draftModelFor(path)),
            .cache = settings_.speed()->hasSmallCache() ? CacheType::Q8_0 : CacheType::F16,
            .hosts = settings_.hosts()->inUse(),
            .lockWeights = settings_.speed()->locksWeights(),
            .guesses = settings_.speed()->speculates(),
            .findDraft = findDraft,
            .device = wantedDevice()};
}

DeviceWish ModelController::wantedDevice() const {
    const QString device = settings_.speed()->device();
    const NumberSetting& layers = *settings_.speed()->gpuLayers();
    DeviceWish wish{.kind = device == "auto"  ? DeviceWish::Kind::Auto
                            : device == "cpu" ? DeviceWish::Kind::Cpu
                                              : DeviceWish::Kind::Gpu,
                    .layers = layers.isChosen() ? std::optional(layers.integer()) : std::nullopt,
                    .records = pathOf(engine_.folder()),
                    .measuresSince = measuresDevicesSince_};
    if (wish.kind == DeviceWish::Kind::Gpu)
        wish.name = device.toStdString();
    return wish;
}

/// A model that the API loads gets the context that it would have in the window.
GuestSetup ModelController::wantedGuestSetup() const {
    const ModelSetup usual = wantedSetup({});
    GuestSetup guests{{.compute = usual.compute,
                       .context = usual.context,
                       .cache = usual.cache,
                       .guesses = usual.guesses,
                       .device = usual.device}};
    guests.setup.device.measuresSince = 0;
    for (const QString& model : settings_.modelsWithOwnContext())
        guests.contexts[pathOf(model)] = settings_.contextFor(model);
    return guests;
}

Speeds* ModelController::speeds() const {
    return &engine_.speeds();
}

QVariantList ModelController::hosts() const {
    QVariantList rows;
    for (const HostShare& share : model_ ? model_->hosts : std::vector<HostShare>())
        rows << QVariantMap{
            {"name", QString::fromStdString(share.host)},
            {"firstLayer", share.firstLayer},
            {"layers", share.layers},
            {"weights", QString::fromStdString(describeBytes(share.weightBytes))},
            {"free", QString::fromStdString(describeBytes(share.freeBytes))},
            {"fill", static_cast<double>(share.weightBytes) / static_cast<double>(share.freeBytes + 1)}};
    return rows;
}

QString ModelController::name() const {
    return model_ ? QString::fromStdString(model_->info.name) : QString();
}

QString ModelController::path() const {
    return model_ ? toQString(model_->info.path) : QString();
}

QString ModelController::nextPath() const {
    return isLoading() ? settings_.modelBeingLoaded() : path();
}

QString ModelController::summary() const {
    if (!model_)
        return {};
    const ModelInfo& info = model_->info;
    return tr("%1 parameters · %2 · %3")
        .arg(describeParameterCount(static_cast<qint64>(info.parameters)), QString::fromStdString(info.weightType),
             describeSize(info.weightBytes));
}

QString ModelController::costOf(int context) const {
    if (!model_ || !model_->memory)
        return {};
    const MemoryNeed need = model_->memory->whole(std::clamp(context, 1, model_->info.trainedContext));
    QString cost =
        tr("Up to %1 of memory: weights %2, cache %3")
            .arg(describeSize(need.total()), describeSize(need.weights), describeSize(need.cache + need.snapshots));
    if (need.draft > 0)
        cost += tr(", draft model %1").arg(describeSize(need.draft));
    if (const auto& eyesight = model_->info.eyesight)
        cost += tr(", and %1 more for pictures").arg(describeSize(eyesight->bytes()));
    return cost + u'.' +
           (model_->hosts.empty() && need.total() > installedMemory()
                ? u' ' + tr("That is more than this computer has.")
                : QString());
}

QString ModelController::lastPath() const {
    return settings_.lastModel();
}

QString ModelController::lastName() const {
    return QFileInfo(lastPath()).fileName();
}

void ModelController::setProblem(const QString& problem) {
    failedLoad_.reset();
    if (std::exchange(problem_, problem) != problem)
        emit problemChanged();
}

void ModelController::setNotice(const QString& notice) {
    if (std::exchange(notice_, notice) != notice)
        emit noticeChanged();
}

void ModelController::dismissMessages() {
    if (!hasHostFailed())
        setProblem({});
    setNotice({});
}

void ModelController::setLoadingName(const QString& name) {
    if (std::exchange(loadingName_, name) != name)
        emit loadingChanged();
}

} // namespace parlor::app
