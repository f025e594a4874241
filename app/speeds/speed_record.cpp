#include "app/speeds/speed_record.h"

#include <QJsonArray>

#include <algorithm>

namespace parlor::app {
namespace {

constexpr int depthBand = 1024;
constexpr int shortestBatch = 64; ///< A smaller one spreads the reading of the weights over too few tokens.
constexpr int longestBatch = 256;
constexpr int shortestWriting = 8;
constexpr int trialDepth = 2048;
/// More threads must win by this much, since they cost power and leave less for the rest of the computer.
constexpr double clearWin = 1.03;

void blend(double& average, double value, double weight) {
    average += (value - average) * (average > 0 ? weight : 1);
}

double fairSpeed(const SpeedRecord::Figures::Best& trial) {
    return trial.isFair ? trial.speed : 0;
}

} // namespace

SpeedRecord SpeedRecord::fromJson(const QJsonObject& json) {
    SpeedRecord record;
    record.activeBytes = json["activeBytes"].toDouble();
    for (const auto entry : json["figures"].toArray()) {
        const QJsonObject stored = entry.toObject();
        Figures& figures = record.byThreads[stored["threads"].toInt()];
        const auto trial = [&](const char* name) {
            return Figures::Best{stored[name].toDouble(), stored[name].toDouble() > 0};
        };
        figures = {trial("readingTrial"), trial("writingTrial"), stored["writing"].toDouble(), {}};
        for (const auto pair : stored["reading"].toArray()) {
            const QJsonArray point = pair.toArray();
            figures.reading[point.at(0).toInt() / depthBand] = {point.at(0).toDouble(), point.at(1).toDouble()};
        }
    }
    return record;
}

QJsonObject SpeedRecord::toJson() const {
    QJsonArray all;
    for (const auto& [threads, figures] : byThreads) {
        QJsonArray reading;
        for (const auto& [band, point] : figures.reading)
            reading.append(QJsonArray{static_cast<int>(point.depth), point.secondsPerToken});
        all.append(QJsonObject{{"threads", threads},
                               {"readingTrial", fairSpeed(figures.readingTrial)},
                               {"writingTrial", fairSpeed(figures.writingTrial)},
                               {"writing", figures.writing},
                               {"reading", reading}});
    }
    return {{"activeBytes", activeBytes}, {"figures", all}};
}

bool SpeedRecord::add(const Measurement& measurement) {
    const auto kind = measurement.kind;
    const int fewest = kind == Measurement::WritingTrial ? 1
                       : kind == Measurement::Writing    ? shortestWriting
                                                         : shortestBatch;
    if (measurement.tokens < fewest || measurement.seconds <= 0)
        return false;
    Figures& figures = byThreads[measurement.threads];
    const double speed = measurement.tokens / measurement.seconds;
    // Whatever else the machine does can only slow a trial down.
    const auto keepBest = [&](Figures::Best& best) {
        best = {std::max(best.speed, speed), best.isFair || !measurement.wasCrowded};
    };
    if (kind == Measurement::Writing) {
        blend(figures.writing, speed, 0.5);
    } else if (kind == Measurement::WritingTrial) {
        keepBest(figures.writingTrial);
    } else if (kind == Measurement::ReadingTrial && measurement.tokens == shortestBatch && measurement.depth == 0) {
        keepBest(figures.readingTrial);
    } else {
        const int middle = measurement.depth + measurement.tokens / 2;
        Figures::Point& point = figures.reading[middle / depthBand];
        const double weight = 0.3 * std::min(measurement.tokens, longestBatch) / longestBatch;
        blend(point.depth, middle, weight);
        blend(point.secondsPerToken, 1 / speed, weight);
    }
    return true;
}

void SpeedRecord::dropUnfairTrials() {
    for (auto& [threads, known] : byThreads)
        for (Figures::Best* trial : {&known.readingTrial, &known.writingTrial})
            trial->speed = fairSpeed(*trial);
}

Threads SpeedRecord::fastest(const std::vector<int>& choices, int usual) const {
    const auto bestAt = [&](Figures::Best Figures::* trial) {
        if (!(figures(usual).*trial).isFair)
            return usual;
        int best = choices.front();
        for (const int threads : choices)
            if (fairSpeed(figures(threads).*trial) > fairSpeed(figures(best).*trial) * clearWin)
                best = threads;
        return best;
    };
    return {bestAt(&Figures::readingTrial), bestAt(&Figures::writingTrial)};
}

std::vector<Trial> SpeedRecord::missingTrials(const std::vector<int>& choices, Threads threads) const {
    std::vector<Trial> trials;
    // Twice round, so that one busy moment does not decide.
    for (int round = 0; round < 2; ++round) {
        for (const int count : choices) {
            if (figures(count).writingTrial.speed == 0)
                trials.push_back({.threads = count});
            if (figures(count).readingTrial.speed == 0)
                trials.push_back({.threads = count, .tokens = shortestBatch});
        }
    }
    if (!trials.empty() || figures(threads.reading).reading.size() >= 2)
        return trials;
    // A slow model gets a shorter batch, so that this takes seconds and not a minute.
    const int tokens = std::clamp(static_cast<int>(figures(threads.reading).readingTrial.speed) / 32 * 64,
                                  2 * shortestBatch, longestBatch);
    return {{threads.reading, tokens, 0}, {threads.reading, tokens, trialDepth}};
}

double SpeedRecord::secondsToRead(int threads, int tokens, int depth, int capacity) const {
    const Figures& known = figures(threads);
    if (known.reading.empty())
        return known.readingTrial.speed > 0 ? tokens / known.readingTrial.speed : 0;

    // The line of least squares through the points.
    Figures::Point mean;
    for (const auto& [band, point] : known.reading) {
        mean.depth += point.depth / static_cast<double>(known.reading.size());
        mean.secondsPerToken += point.secondsPerToken / static_cast<double>(known.reading.size());
    }
    double covariance = 0;
    double variance = depthBand * depthBand / 64.0; // Keeps two near points from making a wild slope.
    for (const auto& [band, point] : known.reading) {
        covariance += (point.depth - mean.depth) * (point.secondsPerToken - mean.secondsPerToken);
        variance += (point.depth - mean.depth) * (point.depth - mean.depth);
    }
    const double slope = std::clamp(covariance / variance, 0.0, mean.secondsPerToken / std::max(mean.depth, 1.0));
    const auto costAt = [&](double place) { return mean.secondsPerToken + slope * (place - mean.depth); };
    const int unwrapped = std::clamp(capacity - depth, 0, std::max(tokens, 0));
    return unwrapped * costAt(depth + unwrapped / 2.0) + (tokens - unwrapped) * costAt(capacity);
}

double SpeedRecord::writingSpeed(int threads) const {
    const Figures& known = figures(threads);
    return known.writing > 0 ? known.writing : known.writingTrial.speed;
}

double SpeedRecord::bestWritingSpeed() const {
    double best = 0;
    for (const auto& [threads, known] : byThreads)
        best = std::max(best, writingSpeed(threads));
    return best;
}

const SpeedRecord::Figures& SpeedRecord::figures(int threads) const {
    static const Figures none;
    const auto found = byThreads.find(threads);
    return found != byThreads.end() ? found->second : none;
}

} // namespace parlor::app
