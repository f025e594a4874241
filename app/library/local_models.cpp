#include "app/library/local_models.h"

#include "app/library/core/model_names.h"
#include "app/library/core/prospects.h"
#include "app/library/core/support.h"

namespace parlor::app {

QString LocalModels::Row::facts() const {
    const Verdict known = verdict.value_or(Verdict());
    QStringList facts{known.architecture,
                      known.parameters > 0 ? describeParameterCount(known.parameters) : QString(),
                      known.quantization,
                      describeSize(model.bytes),
                      known.towerBytes > 0 ? tr("sees pictures") : QString(),
                      model.source};
    facts.removeAll("");
    return facts.join(" · ");
}

QVariantMap LocalModels::modelThatSees() const {
    const Row* best = nullptr;
    for (const Row& row : all_) {
        const Verdict verdict = row.verdict.value_or(Verdict());
        const bool fits = fitOf(verdict.weightBytes + verdict.towerBytes, currentBytes_) == Fit::Fits;
        if (verdict.towerBytes > 0 && fits && (best == nullptr || row.model.bytes > best->model.bytes))
            best = &row;
    }
    return best != nullptr ? QVariantMap{{"name", best->model.name}, {"path", tellingPath(best->model)}}
                           : QVariantMap();
}

QString LocalModels::embedder() const {
    // One that another program brought is taken only if it is small enough to index a folder in minutes.
    constexpr qint64 mostFoundWeights = 120'000'000;
    QString best;
    std::pair<qint64, qint64> bestRank{-1, 0};
    for (const Row& row : all_) {
        const qint64 weights = row.verdict ? row.verdict->embedderWeights : 0;
        const std::pair rank{row.model.download ? row.model.changed : 0, -weights};
        if (weights > 0 && (row.model.download || weights <= mostFoundWeights) && rank > bestRank) {
            best = row.model.path;
            bestRank = rank;
        }
    }
    return best;
}

bool LocalModels::Row::isAt(const QString& path) const {
    return model.path == path || tellingPath(model) == path;
}

LocalModels::LocalModels(const LibrarySettings& settings) : settings_(settings) {
    thread_.setMaxThreadCount(1);
    verdictsTimer_.setSingleShot(true);
    verdictsTimer_.setInterval(std::chrono::milliseconds(200));
    connect(&verdictsTimer_, &QTimer::timeout, this, &LocalModels::showRows);
}

LocalModels::~LocalModels() {
    stop_.request_stop();
}

int LocalModels::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

QVariant LocalModels::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Row& row = rows_[index.row()];
    const Verdict verdict = row.verdict.value_or(Verdict());
    switch (role) {
    case Name:
        return row.model.name;
    case Facts:
        return row.facts();
    case Location:
        return row.model.path;
    case Status:
        if (!row.verdict)
            return tr("Checking…");
        if (verdict.embeds())
            return row.model.path == embedder() ? tr("Searches your documents") : tr("For search");
        if (verdict.ranks)
            return tr("For reranking");
        return verdict.runs() ? describeFit(fitOf(verdict.weightBytes + verdict.towerBytes, currentBytes_))
                              : tr("Does not run");
    case Fits:
        return fitOf(verdict.weightBytes + verdict.towerBytes, currentBytes_) == Fit::Fits;
    case Problem:
        return verdict.problem;
    case Chats:
        return row.verdict && verdict.runs();
    case Current:
        return row.isAt(current_);
    case Removable:
        return row.model.download.has_value();
    case OpenedAs:
        return tellingPath(row.model);
    case ActiveBytes:
        return verdict.activeBytes;
    default:
        return {};
    }
}

QHash<int, QByteArray> LocalModels::roleNames() const {
    return {{Name, "name"},         {Facts, "facts"},
            {Location, "location"}, {Status, "status"},
            {Fits, "fits"},         {Problem, "problem"},
            {Current, "current"},   {Removable, "removable"},
            {OpenedAs, "openedAs"}, {ActiveBytes, "activeBytes"},
            {Chats, "canChat"}};
}

void LocalModels::refresh() {
    stop_.request_stop();
    stop_ = {};
    searching_ = true;
    emit changed();
    thread_.start([this, stop = stop_.get_token()] { search(stop); });
}

/// Runs on the other thread, and touches this object only through post().
void LocalModels::search(const std::stop_token& stop) {
    const QList<Place> places = placesToLook(settings_);
    const Findings findings = discoverModels(places, stop);
    Verdicts verdicts;
    QList<Row> rows;
    for (const FoundModel& model : findings.models)
        rows << Row{model, verdicts.recall(model)};
    post(stop, [this, places, findings, rows] {
        places_ = places;
        all_ = rows;
        showRows();
        emit placesChanged();
        emit found(findings);
    });

    for (qsizetype at = 0; at < rows.size() && !stop.stop_requested(); ++at) {
        if (const Verdict verdict = verdicts.judge(rows[at].model); verdict != rows[at].verdict) {
            post(stop, [this, at, verdict] {
                all_[at].verdict = verdict;
                if (!verdictsTimer_.isActive())
                    verdictsTimer_.start();
            });
        }
    }
    if (!stop.stop_requested())
        verdicts.save();
    post(stop, [this] {
        searching_ = false;
        showRows();
    });
}

void LocalModels::post(const std::stop_token& stop, const std::function<void()>& update) {
    QMetaObject::invokeMethod(this, [stop, update] {
        if (!stop.stop_requested())
            update();
    });
}

void LocalModels::showRows() {
    verdictsTimer_.stop();
    const QStringList words = filter_.split(u' ', Qt::SkipEmptyParts);
    QList<Row> rows;
    currentBytes_ = 0;
    for (const Row& row : std::as_const(all_)) {
        if (row.verdict && row.isAt(current_))
            currentBytes_ = row.verdict->weightBytes;
        const QString text = row.model.name + u' ' + row.facts();
        const auto appears = [&text](const QString& word) { return text.contains(word, Qt::CaseInsensitive); };
        if (!(row.verdict && row.verdict->isAccessory) && std::ranges::all_of(words, appears))
            rows << row;
    }
    std::ranges::stable_partition(rows, &Row::isUsable);

    const auto path = [](const Row& row) { return row.model.path; };
    if (!std::ranges::equal(rows, rows_, {}, path, path)) {
        beginResetModel();
        rows_ = rows;
        endResetModel();
    } else if (!rows.isEmpty()) {
        rows_ = rows;
        emit dataChanged(index(0), index(rowCount() - 1));
    }
    emit changed();
}

QString LocalModels::pathToOpen(int row) const {
    return makeTellingPath(rows_.value(row).model);
}

bool LocalModels::has(const QString& path) const {
    return std::ranges::any_of(all_, [&path](const Row& row) { return row.isAt(path); });
}

void LocalModels::setCurrent(const QString& path) {
    if (std::exchange(current_, path) != path)
        showRows();
}

void LocalModels::setFilter(const QString& filter) {
    if (std::exchange(filter_, filter) != filter)
        showRows();
}

int LocalModels::usableCount() const {
    return static_cast<int>(std::ranges::count_if(all_, &Row::isUsable));
}

QVariantList LocalModels::places() const {
    QVariantList places;
    for (const Place& place : places_)
        if (place.owner != Place::Owner::Parlor)
            places << QVariantMap{
                {"source", place.source}, {"folder", place.folder}, {"removable", place.owner == Place::Owner::User}};
    return places;
}

} // namespace parlor::app
