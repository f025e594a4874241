#include "app/speeds/speeds.h"

#include "app/library/core/support.h"
#include "app/storage/saving.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <cmath>

namespace parlor::app {
namespace {

constexpr int formatVersion = 1;

} // namespace

Speeds::Speeds() {
    saveTimer_.setSingleShot(true);
    saveTimer_.setInterval(std::chrono::seconds(10));
    connect(&saveTimer_, &QTimer::timeout, this, &Speeds::save);
}

Speeds::~Speeds() {
    if (saveTimer_.isActive())
        save();
}

void Speeds::keepIn(const QString& file) {
    file_ = file;
    const QJsonObject stored = jsonObjectIn(file);
    // Another release has other kernels.
    if (stored["version"].toInt() != formatVersion || stored["release"].toString() != PARLOR_VERSION)
        return;
    for (const auto entry : stored["models"].toArray()) {
        const QJsonObject model = entry.toObject();
        records_[{model["path"].toString(), model["compute"].toString()}] = SpeedRecord::fromJson(model);
    }
    announce();
}

void Speeds::save() const {
    if (file_.isEmpty())
        return;
    QJsonArray models;
    for (const auto& [key, known] : records_) {
        QJsonObject model = known.toJson();
        model["path"] = key.first;
        model["compute"] = key.second;
        models.append(model);
    }
    const QJsonObject stored{{"version", formatVersion}, {"release", PARLOR_VERSION}, {"models", models}};
    try {
        saveFile(file_, QJsonDocument(stored).toJson());
    } catch (const Error& error) {
        qInfo("%s", error.what()); // They can be measured again.
    }
}

void Speeds::setModel(const std::optional<LoadedModel>& model) {
    loaded_.reset();
    isTriable_ = model && !model->info.runsFromDisk; // Its trials would take minutes.
    isSpread_ = model && !model->hosts.empty();
    choices_ = !model || model->usesCpu() ? threadChoices() : std::vector{usualThreads_};
    if (model && !isSpread_) {
        capacity_ = model->capacity;
        SpeedRecord& known =
            records_[loaded_.emplace(toQString(model->info.path), QString::fromStdString(model->computeDescription))];
        if (const auto bytes = static_cast<double>(model->info.activeBytes); known.activeBytes != bytes) {
            known = {};
            known.activeBytes = bytes;
        }
        known.dropUnfairTrials();
    }
    announce();
}

void Speeds::chooseThreads(std::optional<int> threads) {
    chosenThreads_ = threads;
    announce();
}

void Speeds::add(const Measurement& measurement) {
    const auto known = records_.find({toQString(measurement.model), QString::fromStdString(measurement.compute)});
    if (known == records_.end() || !known->second.add(measurement))
        return;
    if (!saveTimer_.isActive())
        saveTimer_.start();
    announce();
}

void Speeds::forgetLoadedModel() {
    if (loaded_)
        records_[*loaded_].byThreads.clear();
    announce();
}

Threads Speeds::threads() const {
    if (isSpread_ && !chosenThreads_)
        return {};
    return chosenThreads_ ? Threads{*chosenThreads_, *chosenThreads_} : record().fastest(choices_, usualThreads_);
}

std::vector<Trial> Speeds::missingTrials(bool isRequested) const {
    if (!loaded_ || (!isTriable_ && !isRequested))
        return {};
    std::vector<int> counts = choices_;
    if (chosenThreads_ && std::ranges::count(counts, *chosenThreads_) == 0)
        counts.push_back(*chosenThreads_);
    return record().missingTrials(counts, threads());
}

QVariantList Speeds::trials() const {
    QVariantList rows;
    for (const auto& [threads, figures] : record().byThreads)
        if (figures.readingTrial.speed > 0 && figures.writingTrial.speed > 0)
            rows << QVariantMap{
                {"threads", threads}, {"reading", figures.readingTrial.speed}, {"writing", figures.writingTrial.speed}};
    return rows;
}

double Speeds::secondsToRead(int tokens, int depth, int context) const {
    return record().secondsToRead(readingThreads(), tokens, depth, context > 0 ? context : capacity_);
}

double Speeds::secondsToWrite(int tokens) const {
    const double speed = record().writingSpeed(writingThreads());
    return speed > 0 ? tokens / speed : 0;
}

double Speeds::expectedTokensPerSecond(const QString& path, double bytes) const {
    // Decoding reads the weights once for each token, so the model nearest in size says most about another.
    const SpeedRecord* nearest = nullptr;
    const auto rank = [&](const SpeedRecord& known) { return std::abs(std::log(known.activeBytes / bytes)); };
    double measured = 0;
    for (const auto& [key, known] : records_) {
        if (key.first == path)
            measured = std::max(measured, known.bestWritingSpeed());
        // OpenBLAS alone is far slower than what a model would run on, unless it is all that there is.
        const bool isTypical = !key.second.startsWith("OpenBLAS") || (loaded_ && loaded_->second == key.second);
        if (isTypical && known.bestWritingSpeed() > 0 && (nearest == nullptr || rank(known) < rank(*nearest)))
            nearest = &known;
    }
    if (measured > 0 || nearest == nullptr || bytes <= 0)
        return measured;
    return nearest->bestWritingSpeed() * nearest->activeBytes / bytes;
}

const SpeedRecord& Speeds::record() const {
    static const SpeedRecord none;
    return loaded_ ? records_.at(*loaded_) : none;
}

void Speeds::announce() {
    ++revision_;
    emit changed();
}

} // namespace parlor::app
