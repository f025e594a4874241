#include "app/library/downloads.h"

#include "app/library/core/library_settings.h"

#include <QDir>
#include <QPointer>

#include <spdlog/spdlog.h>

namespace parlor::app {
namespace {

constexpr int refreshIntervalMs = 200;

bool isUnderWay(const Downloads::State& state) {
    return state.phase == Downloads::Waiting || state.phase == Downloads::Active;
}

} // namespace

Downloads::Downloads(HubClient& hub, const LibrarySettings& settings) : hub_(hub), settings_(settings) {}

Downloads::~Downloads() {
    stop_.request_stop();
}

void Downloads::start(const HubModel& model, bool despiteWarning) {
    const State before = stateOf(model);
    if (isUnderWay(before))
        return;
    states_[model.id()] = {.model = model, .phase = Waiting, .remains = before.remains};
    // A download that is being resumed has already had the listing's warning.
    const Check overruled = despiteWarning || before.remains ? Check::Listing : Check::None;
    queue_ << Queued{model, despiteWarning ? std::max(overruled, before.warnedBy) : overruled};
    if (downloading_)
        emit changed();
    else
        work();
}

void Downloads::pause(const HubModel& model) {
    const State state = stateOf(model);
    if (state.phase == Active) {
        stop_.request_stop();
    } else if (queue_.removeIf([&model](const Queued& each) { return each.model.id() == model.id(); }) > 0) {
        states_[model.id()].phase = state.remains ? Paused : Absent;
        emit changed();
    }
}

QCoro::Task<> Downloads::work() {
    const QPointer self(this);
    while (!queue_.isEmpty()) {
        const Queued next = queue_.takeFirst();
        spdlog::info("Downloading {}", next.model.id().toStdString());
        downloading_ = true;
        states_[next.model.id()].phase = Active;
        stop_ = {};
        sinceShown_.invalidate();
        showProgress({});
        emit changed();

        const DownloadRequest request{next.model, folderFor(stateOf(next.model)), next.overruled,
                                      [this](const DownloadProgress& progress) { showProgress(progress); },
                                      stop_.get_token()};
        const DownloadResult result = co_await download(&hub_, request);
        if (!self)
            co_return;
        downloading_ = !queue_.isEmpty();
        settle(next.model, request.folder, result);
    }
}

void Downloads::settle(const HubModel& model, const QString& folder, const DownloadResult& result) {
    if (!result.error.isEmpty())
        spdlog::warn("The download failed: {}", result.error.toStdString());
    const auto remains = readReceipt(QDir(folder).filePath(model.folderName() + unfinishedSuffix));
    const Phase phase = !result.path.isEmpty() ? Finished : remains ? Paused : Absent;
    states_[model.id()] = {model, phase, result.path, result.error, result.warning, remains, result.warnedBy};
    emit changed();
    // The headers take a while, and the row may be out of sight by then.
    emit ended(result.path, result.warnedBy == Check::Header ? result.warning : result.error);
}

/// A download ends in the folder where it began.
QString Downloads::folderFor(const State& state) const {
    return state.remains ? state.remains->folder.section(u'/', 0, -3) : settings_.downloadFolder();
}

QList<Downloads::State> Downloads::unfinished() const {
    QList<State> states = states_.values();
    states.removeIf([](const State& state) { return state.phase == Absent || state.phase == Finished; });
    return states;
}

void Downloads::adopt(const Findings& findings) {
    for (State& state : states_)
        if (!isUnderWay(state))
            state = {
                .model = state.model, .problem = state.problem, .warning = state.warning, .warnedBy = state.warnedBy};
    for (const OwnDownload& remains : findings.unfinished)
        if (const State state = stateOf(remains.model); !isUnderWay(state))
            states_[remains.model.id()] = {.model = remains.model,
                                           .phase = Paused,
                                           .problem = state.problem,
                                           .warning = state.warning,
                                           .remains = remains,
                                           .warnedBy = state.warnedBy};
    for (const FoundModel& found : findings.models)
        if (found.download && !isUnderWay(stateOf(found.download->model)))
            states_[found.download->model.id()] = {found.download->model, Finished, found.path};
    emit changed();
}

void Downloads::showProgress(const DownloadProgress& progress) {
    const DownloadProgress before = std::exchange(progress_, progress);
    const bool sameStage =
        before.checking == progress.checking && before.total == progress.total && before.wait == progress.wait;
    if (sameStage && sinceShown_.isValid() && !sinceShown_.hasExpired(refreshIntervalMs))
        return;
    sinceShown_.start();
    emit progressChanged();
}

} // namespace parlor::app
