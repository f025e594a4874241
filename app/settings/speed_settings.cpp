#include "app/settings/speed_settings.h"

#include "app/settings/settings_file.h"

#include <QMetaEnum>

namespace parlor::app {
namespace {

namespace key {
constexpr auto readAhead = "engine/readAhead";
constexpr auto speculate = "engine/speculate";
constexpr auto cacheType = "engine/cacheType";
constexpr auto lockWeights = "engine/lockWeights";
constexpr auto device = "engine/device";
constexpr auto draftModel = "/draftModel";
} // namespace key

} // namespace

SpeedSettings::SpeedSettings(SettingsFile& store) : store_(store) {
    for (const NumberSetting* setting : {&cacheLimit_, &gpuLayers_, &idleMinutes_})
        connect(setting, &NumberSetting::edited, this, &SpeedSettings::changed);
}

void SpeedSettings::setGroup(const QString& group) {
    group_ = group;
    emit draftModelChanged();
}

SpeedSettings::ReadAhead SpeedSettings::readAhead() const {
    const int value = QMetaEnum::fromType<ReadAhead>().keyToValue(store_.value(key::readAhead).toByteArray());
    return value < 0 ? PluggedIn : static_cast<ReadAhead>(value);
}

void SpeedSettings::setReadAhead(ReadAhead when) {
    store_.setValue(key::readAhead, QMetaEnum::fromType<ReadAhead>().valueToKey(when));
    emit changed();
}

bool SpeedSettings::speculates() const {
    return store_.value(key::speculate, true).toBool();
}

void SpeedSettings::setSpeculate(bool speculate) {
    store_.setValue(key::speculate, speculate);
    emit changed();
}

bool SpeedSettings::hasSmallCache() const {
    return store_.value(key::cacheType).toString() == "q8_0";
}

void SpeedSettings::setSmallCache(bool small) {
    store_.setValue(key::cacheType, small ? "q8_0" : "f16");
    emit changed();
}

bool SpeedSettings::locksWeights() const {
    return store_.value(key::lockWeights, false).toBool();
}

void SpeedSettings::setLockWeights(bool lock) {
    store_.setValue(key::lockWeights, lock);
    emit changed();
}

QString SpeedSettings::device() const {
    return store_.value(key::device, "auto").toString();
}

void SpeedSettings::setDevice(const QString& device) {
    store_.setValue(key::device, device);
    emit changed();
}

QString SpeedSettings::draftModelIn(const QString& group) const {
    return store_.value(group + key::draftModel).toString();
}

void SpeedSettings::setDraftModel(const QString& path) {
    store_.setValue(group_ + key::draftModel, path);
    emit draftModelChanged();
}

} // namespace parlor::app
