#pragma once

#include "app/settings/number_setting.h"

namespace parlor::app {

/// What the engine may do, and use, to spare the user a wait.
class SpeedSettings : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by Settings")

    Q_PROPERTY(ReadAhead readAhead READ readAhead WRITE setReadAhead NOTIFY changed)
    Q_PROPERTY(bool speculate READ speculates WRITE setSpeculate NOTIFY changed)
    Q_PROPERTY(bool smallCache READ hasSmallCache WRITE setSmallCache NOTIFY changed)
    Q_PROPERTY(bool lockWeights READ locksWeights WRITE setLockWeights NOTIFY changed)
    Q_PROPERTY(QString device READ device WRITE setDevice NOTIFY changed)
    Q_PROPERTY(parlor::app::NumberSetting* gpuLayers READ gpuLayers CONSTANT)
    Q_PROPERTY(QString draftModel READ draftModel WRITE setDraftModel NOTIFY draftModelChanged)
    Q_PROPERTY(parlor::app::NumberSetting* cacheLimit READ cacheLimit CONSTANT)
    Q_PROPERTY(parlor::app::NumberSetting* idleMinutes READ idleMinutes CONSTANT)

public:
    enum ReadAhead { PluggedIn, Always, Never };
    Q_ENUM(ReadAhead)

    explicit SpeedSettings(SettingsFile& store);

    /// Where the loaded model's settings are stored.
    void setGroup(const QString& group);

    ReadAhead readAhead() const;
    void setReadAhead(ReadAhead when);
    bool speculates() const;
    void setSpeculate(bool speculate);
    /// In 8 bits rather than 16.
    bool hasSmallCache() const;
    void setSmallCache(bool small);
    bool locksWeights() const;
    void setLockWeights(bool lock);

    /// "auto", "cpu" or a GPU's name.
    QString device() const;
    void setDevice(const QString& device);
    /// Only a choice counts.
    NumberSetting* gpuLayers() { return &gpuLayers_; }

    /// A path, for the loaded model; empty for none.
    QString draftModel() const { return draftModelIn(group_); }
    QString draftModelIn(const QString& group) const;
    void setDraftModel(const QString& path);

    /// In GB.
    NumberSetting* cacheLimit() { return &cacheLimit_; }
    /// Only a choice counts.
    NumberSetting* idleMinutes() { return &idleMinutes_; }

signals:
    /// Anything but the draft model.
    void changed();
    void draftModelChanged();

private:
    SettingsFile& store_;
    QString group_ = "models/none";
    NumberSetting cacheLimit_{store_, "engine/cacheLimit", {0, 1000, 1}, 8};
    NumberSetting gpuLayers_{store_, "engine/gpuLayers", {1, 999}, 0};
    NumberSetting idleMinutes_{store_, "engine/idleMinutes", {1, 1440}, 0};
};

} // namespace parlor::app
