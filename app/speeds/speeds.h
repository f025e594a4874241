#pragma once

#include "app/speeds/speed_record.h"

#include <QObject>
#include <QTimer>
#include <QVariantList>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// The speeds measured on this machine, and what they predict. Each figure is 0 while it is unknown.
class Speeds : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by EngineThread")

    /// Mention it in a binding that calls the functions.
    Q_PROPERTY(int revision MEMBER revision_ NOTIFY changed)
    /// For each number of `threads` that has been tried on the loaded model, its `reading` and `writing` speeds.
    Q_PROPERTY(QVariantList trials READ trials NOTIFY changed)
    Q_PROPERTY(int readingThreads READ readingThreads NOTIFY changed)
    Q_PROPERTY(int writingThreads READ writingThreads NOTIFY changed)

public:
    Speeds();
    ~Speeds() override;

    /// Reads what earlier runs have measured, and keeps what this one does.
    void keepIn(const QString& file);

    void setModel(const std::optional<LoadedModel>& model);
    /// Unset is Auto.
    void chooseThreads(std::optional<int> threads);
    void add(const Measurement& measurement);
    void forgetLoadedModel();

    Threads threads() const;
    int readingThreads() const { return threads().reading; }
    int writingThreads() const { return threads().writing; }
    /// A model that runs from the disk has none, unless the user has requested them.
    std::vector<Trial> missingTrials(bool isRequested = false) const;
    QVariantList trials() const;

    /// With the loaded model, after `depth` other tokens, in its present context unless another is given.
    Q_INVOKABLE double secondsToRead(int tokens, int depth = 0, int context = 0) const;
    /// `effort` is as in PictureCost.
    double secondsToEncode(int effort) const { return effort * secondsToRead(256) / 256; }
    Q_INVOKABLE double secondsToWrite(int tokens) const;
    /// As measured, or else scaled from the models that have run. `bytes` is what one token reads of the weights.
    Q_INVOKABLE double expectedTokensPerSecond(const QString& path, double bytes) const;

signals:
    void changed();

private:
    using Key = std::pair<QString, QString>; ///< A model's path, and a back end.

    const SpeedRecord& record() const;
    void announce();
    void save() const;

    std::map<Key, SpeedRecord> records_;
    std::optional<Key> loaded_;
    int capacity_ = 0;
    bool isTriable_ = false;
    bool isSpread_ = false; ///< Nothing is then measured, since a step ends before the hosts have read its batch.
    const int usualThreads_ = defaultThreads();
    std::vector<int> choices_ = threadChoices();
    std::optional<int> chosenThreads_;
    int revision_ = 0;
    QString file_;
    QTimer saveTimer_;
};

} // namespace parlor::app
