#pragma once

#include "app/scheduler/model_setup.h"
#include "app/speeds/measurement.h"
#include "engine/session/tuning.h"

#include <QJsonObject>

namespace parlor::app {

/// How fast one model has run on this machine with one back end. Each figure is 0 while it is unknown.
class SpeedRecord {
public:
    /// With one number of threads. Speeds are in tokens a second.
    struct Figures {
        struct Point {
            double depth = 0;
            double secondsPerToken = 0;
        };

        struct Best {
            double speed = 0;
            bool isFair = false; ///< At least one run had the cores to itself.
        };

        Best readingTrial;
        Best writingTrial;
        double writing = 0;           ///< In recent replies.
        std::map<int, Point> reading; ///< Recent batches, by band of depth.
    };

    static SpeedRecord fromJson(const QJsonObject& json);
    QJsonObject toJson() const;

    double activeBytes = 0; ///< As in ModelInfo.
    std::map<int, Figures> byThreads;

    /// Returns whether it was long enough to count.
    bool add(const Measurement& measurement);

    /// So that they are run again.
    void dropUnfairTrials();

    /// The fastest of `choices` in fair trials. It is `usual` until that has had one: a busy machine favours few
    /// threads.
    Threads fastest(const std::vector<int>& choices, int usual) const;
    /// The next that would tell something new, with `threads` in use.
    std::vector<Trial> missingTrials(const std::vector<int>& choices, Threads threads) const;

    /// A token costs more the more there are before it, up to the `capacity`.
    double secondsToRead(int threads, int tokens, int depth, int capacity) const;
    double writingSpeed(int threads) const;
    double bestWritingSpeed() const;

private:
    const Figures& figures(int threads) const;
};

} // namespace parlor::app
