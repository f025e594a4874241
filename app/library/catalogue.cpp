#include "app/library/catalogue.h"

#include "engine/base/memory.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QPointer>

#include <spdlog/spdlog.h>

namespace parlor::app {
namespace {

constexpr int refreshIntervalMs = 100;

QString describeSize(qint64 bytes) {
    return QString::fromStdString(describeBytes(bytes));
}

} // namespace

Catalogue::Catalogue(const QString& file, const QString& endpoint, const QString& folder)
    : downloader_(endpoint, folder) {
    QFile json(file);
    if (!json.open(QIODevice::ReadOnly))
        qWarning("Could not read %s", qUtf8Printable(file));
    for (const QJsonValue entry : QJsonDocument::fromJson(json.readAll())["models"].toArray()) {
        entries_ << Entry{.model = {entry["repository"].toString(), entry["quantization"].toString()},
                          .name = entry["name"].toString(),
                          .label = entry["label"].toString(),
                          .summary = entry["summary"].toString(),
                          .bytes = entry["bytes"].toInteger()};
    }
    connect(&downloader_, &Downloader::progressed, this, &Catalogue::showProgress);
}

Catalogue::~Catalogue() {
    cancel();
}

int Catalogue::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(entries_.size());
}

QVariant Catalogue::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Entry& entry = entries_[index.row()];
    switch (role) {
    case Name:
        return entry.name;
    case Label:
        return entry.label;
    case Summary:
        return entry.summary;
    case Size:
        return describeSize(entry.bytes);
    case Path:
        return downloader_.pathOf(entry.model);
    case Partial:
        return downloader_.isPartial(entry.model);
    case Active:
        return index.row() == activeRow_;
    case Problem:
        return entry.problem;
    default:
        return {};
    }
}

QHash<int, QByteArray> Catalogue::roleNames() const {
    return {{Name, "name"}, {Label, "label"},     {Summary, "summary"}, {Size, "size"},
            {Path, "path"}, {Partial, "partial"}, {Active, "active"},   {Problem, "problem"}};
}

void Catalogue::download(int row) {
    if (!isDownloading() && row >= 0 && row < rowCount())
        run(row);
}

void Catalogue::cancel() {
    stop_.request_stop();
}

QCoro::Task<> Catalogue::run(int row) {
    const QPointer self(this);
    const HubModel model = entries_[row].model;
    spdlog::info("Downloading {}", model.repository.toStdString());
    stop_ = {};
    activeRow_ = row;
    entries_[row].problem.clear();
    sinceShown_.invalidate();
    showProgress({});
    rowChanged(row);

    const std::stop_token stop = stop_.get_token();
    const DownloadResult result = co_await downloader_.download(model, stop);
    if (!self)
        co_return;

    activeRow_ = -1;
    entries_[row].problem = result.error;
    rowChanged(row);
    if (!result.error.isEmpty())
        spdlog::warn("The download failed: {}", result.error.toStdString());
    if (!result.path.isEmpty())
        emit downloaded(result.path);
}

double Catalogue::progress() const {
    return progress_.total > 0 ? static_cast<double>(progress_.received) / static_cast<double>(progress_.total) : 0;
}

QString Catalogue::progressText() const {
    if (progress_.total == 0)
        return tr("Connecting…");
    if (progress_.checking)
        return tr("Checking…");
    return tr("%1 of %2").arg(describeSize(progress_.received), describeSize(progress_.total));
}

void Catalogue::showProgress(DownloadProgress progress) {
    const DownloadProgress before = std::exchange(progress_, progress);
    const bool sameStage = before.checking == progress.checking && before.total == progress.total;
    if (sameStage && sinceShown_.isValid() && !sinceShown_.hasExpired(refreshIntervalMs))
        return;
    sinceShown_.start();
    emit progressChanged();
}

void Catalogue::rowChanged(int row) {
    emit dataChanged(index(row), index(row));
    emit downloadingChanged();
}

} // namespace parlor::app
