#include "app/settings/settings.h"

#include "app/settings/notes.h"
#include "app/settings/setting_names.h"
#include "app/settings/settings_upgrade.h"
#include "app/storage/json_text.h"

#include <QMetaEnum>
#include <QThread>

namespace parlor::app {
namespace {

namespace key {
constexpr auto thinking = "/thinking";
constexpr auto sidebarOpen = "window/sidebar";
constexpr auto compute = "engine/compute";
constexpr auto appearance = "window/appearance";
constexpr auto windowSize = "window/size";
constexpr auto windowMaximized = "window/maximized";
constexpr auto writesTitles = "window/writesTitles";
constexpr auto offersMenuEntry = "window/offersMenuEntry";
constexpr auto modelBeingLoaded = "model/loading";
} // namespace key

} // namespace

Settings::Settings(const QString& file, Notes& notes) : store_(file, formatVersion), notes_(notes) {
    upgradeSettings(store_, notes);
    dropModel();
    connect(&context_, &NumberSetting::edited, this, [this] {
        if (const auto chosen = context_.chosen())
            store_.setValue(contextKey(model_), static_cast<int>(*chosen));
        else
            store_.remove(contextKey(model_));
    });
}

int Settings::cores() {
    return QThread::idealThreadCount();
}

void Settings::adoptModel(const ModelInfo& model) {
    const QString path = QString::fromStdU16String(model.path.u16string());
    if (!notes_.note(valuesNote({})).isEmpty()) {
        notes_.setNote(valuesNote(path), textOf(defaultsFor(path)));
        notes_.setNote(valuesNote({}), {});
    }
    if (store_.contains(contextKey({}))) {
        store_.setValue(contextKey(path), store_.value(contextKey({})));
        store_.remove(contextKey({}));
    }
    if (path == model_)
        return;
    thinksByDefault_ = model.thinksByDefault;
    context_.setDefault(model.defaultContext);
    showModel(path, model.trainedContext);
}

void Settings::dropModel() {
    showModel({}, static_cast<int>(mostTokens));
}

void Settings::showModel(const QString& path, int longestContext) {
    model_ = path;
    chatTemplate_.setGroup(modelGroup(path));
    speed_.setGroup(modelGroup(path));
    emit thinkingChanged();
    // A choice above the model's longest is kept, and shown as the longest.
    context_.setMaximum(mostTokens);
    context_.show(contextFor(path));
    context_.setMaximum(longestContext);
}

int Settings::contextFor(const QString& model) const {
    const int chosen = store_.value(contextKey({}), store_.value(contextKey(model))).toInt();
    return chosen >= context_.minimum() ? chosen : 0;
}

QStringList Settings::modelsWithOwnContext() const {
    QStringList models;
    for (const QString& key : store_.keys())
        if (const QString model = QUrl::fromPercentEncoding(key.section(u'/', 1, 1).toUtf8()); key == contextKey(model))
            models << model;
    return models;
}

QJsonObject Settings::defaultsFor(const QString& model) const {
    QJsonObject values = storedObject(valuesNote(model));
    const QJsonObject forNextModel = storedObject(valuesNote({}));
    for (const QString& name : forNextModel.keys())
        values[name] = forNextModel[name];
    return values;
}

void Settings::keepAsDefault(const QString& model, const QString& name, const QJsonValue& value) {
    QJsonObject values = storedObject(valuesNote(model));
    values.insert(name, value);
    notes_.setNote(valuesNote(model), textOf(values));
}

QStringList Settings::presets() const {
    return storedObject(presetsNote).keys();
}

void Settings::savePreset(const QString& name, ChatValues* values) {
    if (name.trimmed().isEmpty())
        return;
    QJsonObject all = storedObject(presetsNote);
    all.insert(name.trimmed(), values->toJson());
    notes_.setNote(presetsNote, textOf(all));
    emit presetsChanged();
}

void Settings::applyPreset(const QString& name, ChatValues* values) const {
    values->choose(storedObject(presetsNote).value(name).toObject());
}

void Settings::removePreset(const QString& name) {
    QJsonObject all = storedObject(presetsNote);
    all.remove(name);
    notes_.setNote(presetsNote, textOf(all));
    emit presetsChanged();
}

bool Settings::thinking() const {
    return store_.value(modelGroup(model_) + key::thinking, thinksByDefault_).toBool();
}

void Settings::setThinking(bool thinking) {
    store_.setValue(modelGroup(model_) + key::thinking, thinking);
    emit thinkingChanged();
}

QString Settings::draftModelFor(const QString& model) const {
    return speed_.speculates() ? speed_.draftModelIn(modelGroup(model)) : QString();
}

bool Settings::blasOnly() const {
    return store_.value(key::compute).toString() == "blas";
}

void Settings::setBlasOnly(bool only) {
    if (store_.setValue(key::compute, only ? "blas" : "auto"))
        emit blasOnlyChanged();
}

Settings::Appearance Settings::appearance() const {
    const int value = QMetaEnum::fromType<Appearance>().keyToValue(store_.value(key::appearance).toByteArray());
    return value < 0 ? System : static_cast<Appearance>(value);
}

void Settings::setAppearance(Appearance appearance) {
    if (store_.setValue(key::appearance, QMetaEnum::fromType<Appearance>().valueToKey(appearance)))
        emit appearanceChanged();
}

QSize Settings::windowSize() const {
    const QSize size = store_.value(key::windowSize).toSize();
    return size.isEmpty() ? QSize(1080, 740) : size;
}

void Settings::setWindowSize(QSize size) {
    if (store_.setValue(key::windowSize, size))
        emit windowSizeChanged();
}

bool Settings::isWindowMaximized() const {
    return store_.value(key::windowMaximized, false).toBool();
}

void Settings::setWindowMaximized(bool maximized) {
    if (maximized != isWindowMaximized() && store_.setValue(key::windowMaximized, maximized))
        emit windowMaximizedChanged();
}

bool Settings::writesTitles() const {
    return store_.value(key::writesTitles, true).toBool();
}

void Settings::setWritesTitles(bool writes) {
    if (store_.setValue(key::writesTitles, writes))
        emit writesTitlesChanged();
}

bool Settings::offersMenuEntry() const {
    return store_.value(key::offersMenuEntry, true).toBool();
}

void Settings::setOffersMenuEntry(bool offers) {
    if (store_.setValue(key::offersMenuEntry, offers))
        emit offersMenuEntryChanged();
}

bool Settings::isSidebarOpen() const {
    return store_.value(key::sidebarOpen, true).toBool();
}

void Settings::setSidebarOpen(bool open) {
    if (store_.setValue(key::sidebarOpen, open))
        emit sidebarOpenChanged();
}

QString Settings::lastModel() const {
    return store_.value(lastModelKey).toString();
}

void Settings::setLastModel(const QString& path) {
    store_.setValue(lastModelKey, path);
}

QString Settings::modelBeingLoaded() const {
    return store_.value(key::modelBeingLoaded).toString();
}

void Settings::setModelBeingLoaded(const QString& path) {
    if (path != modelBeingLoaded())
        store_.setValue(key::modelBeingLoaded, path);
    store_.saveNow();
}

QJsonObject Settings::storedObject(const QString& note) const {
    return objectFrom(notes_.note(note));
}

} // namespace parlor::app
