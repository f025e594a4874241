#include "app/settings/settings.h"

#include <QJsonDocument>
#include <QMetaEnum>
#include <QThread>

namespace parlor::app {
namespace {

namespace key {
constexpr auto version = "version";
constexpr auto systemPrompt = "chat/systemPrompt";
constexpr auto thinking = "/thinking";
constexpr auto thinkingOfAnyModel = "chat/thinking"; ///< Only earlier versions write it.
constexpr auto newChatDraft = "chat/draft";
constexpr auto presets = "chat/presets";
constexpr auto modelValues = "/values";
constexpr auto sidebarOpen = "window/sidebar";
constexpr auto compute = "engine/compute";
constexpr auto appearance = "window/appearance";
constexpr auto windowSize = "window/size";
constexpr auto lastModel = "model/last";
constexpr auto modelBeingLoaded = "model/loading";
} // namespace key

QString usableFile(const QString& file) {
    if (QSettings(file, QSettings::IniFormat).value(key::version).toInt() <= Settings::formatVersion)
        return file;
    qWarning("%s is from a later version of Parlor, and is left alone", qUtf8Printable(file));
    return QString("%1.v%2").arg(file, QString::number(Settings::formatVersion));
}

QString modelGroup(const QString& path) {
    return "models/" + path.toUtf8().toPercentEncoding();
}

std::optional<double> numberIn(const QJsonObject& values, const QString& name) {
    return values[name].isDouble() ? std::optional(values[name].toDouble()) : std::nullopt;
}

} // namespace

Settings::Settings(const QString& file) : store_(usableFile(file), QSettings::IniFormat) {
    store(key::version, QString::number(formatVersion));
    setSamplingDefaults({});
    systemPrompt_ = store_.value(key::systemPrompt).toString();
    for (const NumberSetting* setting : chatNumbers_)
        connect(setting, &NumberSetting::edited, this, [this, setting] { emit chatValueEdited(setting->name()); });
}

int Settings::cores() {
    return QThread::idealThreadCount();
}

void Settings::adoptDefaults(const ModelInfo& model) {
    setSamplingDefaults(model.recommended);
    modelGroup_ = modelGroup(QString::fromStdU16String(model.path.u16string()));
    chatTemplate_.setGroup(modelGroup_);
    speed_.setGroup(modelGroup_);
    thinksByDefault_ = model.thinksByDefault;
    emit thinkingChanged();
    context_.setMaximum(model.trainedContext);
    context_.setDefault(model.defaultContext);
}

void Settings::setSamplingDefaults(const Sampling& sampling) {
    temperature_.setDefault(sampling.temperature);
    topK_.setDefault(sampling.topK);
    topP_.setDefault(sampling.topP);
    minP_.setDefault(sampling.minP);
    repeatPenalty_.setDefault(sampling.repeatPenalty);
    repeatLastN_.setDefault(sampling.repeatLastN);
    presencePenalty_.setDefault(sampling.presencePenalty);
    frequencyPenalty_.setDefault(sampling.frequencyPenalty);
}

QJsonObject Settings::chatValues() const {
    QJsonObject values{{systemPromptName, systemPrompt_}};
    for (const NumberSetting* setting : chatNumbers_)
        if (const auto chosen = setting->chosen())
            values[setting->name()] = *chosen;
    return values;
}

void Settings::showChatValues(const QJsonObject& values) {
    for (NumberSetting* setting : chatNumbers_)
        setting->show(numberIn(values, setting->name()));
    systemPrompt_ = systemPromptIn(values);
    emit systemPromptChanged();
}

QJsonObject Settings::defaultsFor(const QString& model) const {
    if (const QString own = modelGroup(model) + key::modelValues; store_.contains(own))
        return storedObject(own);
    QJsonObject values{{systemPromptName, store_.value(key::systemPrompt).toString()}};
    for (const NumberSetting* setting : chatNumbers_)
        if (const auto stored = setting->stored())
            values[setting->name()] = *stored;
    return values;
}

void Settings::keepAsDefault(const QString& model, const QString& name) {
    if (model.isEmpty())
        return;
    QJsonObject values = defaultsFor(model);
    // A number that is not chosen is undefined, which removes it.
    values.insert(name, chatValues().value(name));
    storeObject(modelGroup(model) + key::modelValues, values);
}

QStringList Settings::presets() const {
    return storedObject(key::presets).keys();
}

void Settings::savePreset(const QString& name) {
    if (name.trimmed().isEmpty())
        return;
    QJsonObject all = storedObject(key::presets);
    all.insert(name.trimmed(), chatValues());
    storeObject(key::presets, all);
    emit presetsChanged();
}

void Settings::applyPreset(const QString& name) {
    const QJsonObject values = storedObject(key::presets).value(name).toObject();
    for (NumberSetting* setting : chatNumbers_)
        setting->choose(numberIn(values, setting->name()));
    setSystemPrompt(systemPromptIn(values));
}

void Settings::removePreset(const QString& name) {
    QJsonObject all = storedObject(key::presets);
    all.remove(name);
    storeObject(key::presets, all);
    emit presetsChanged();
}

void Settings::setSystemPrompt(const QString& prompt) {
    if (std::exchange(systemPrompt_, prompt) == prompt)
        return;
    store(key::systemPrompt, prompt);
    emit systemPromptChanged();
    emit chatValueEdited(systemPromptName);
}

bool Settings::thinking() const {
    return store_.value(modelGroup_ + key::thinking, store_.value(key::thinkingOfAnyModel, thinksByDefault_)).toBool();
}

void Settings::setThinking(bool thinking) {
    store_.setValue(modelGroup_ + key::thinking, thinking);
    emit thinkingChanged();
}

QString Settings::draftModelFor(const QString& model) const {
    return speed_.speculates() ? speed_.draftModelIn(modelGroup(model)) : QString();
}

bool Settings::blasOnly() const {
    return store_.value(key::compute).toString() == "blas";
}

void Settings::setBlasOnly(bool only) {
    if (store(key::compute, only ? "blas" : "auto"))
        emit blasOnlyChanged();
}

Settings::Appearance Settings::appearance() const {
    const int value = QMetaEnum::fromType<Appearance>().keyToValue(store_.value(key::appearance).toByteArray());
    return value < 0 ? System : static_cast<Appearance>(value);
}

void Settings::setAppearance(Appearance appearance) {
    if (store(key::appearance, QMetaEnum::fromType<Appearance>().valueToKey(appearance)))
        emit appearanceChanged();
}

QSize Settings::windowSize() const {
    const QSize size = store_.value(key::windowSize).toSize();
    return size.isEmpty() ? QSize(1080, 740) : size;
}

void Settings::setWindowSize(QSize size) {
    if (store(key::windowSize, size))
        emit windowSizeChanged();
}

bool Settings::isSidebarOpen() const {
    return store_.value(key::sidebarOpen, true).toBool();
}

void Settings::setSidebarOpen(bool open) {
    if (store(key::sidebarOpen, open))
        emit sidebarOpenChanged();
}

QString Settings::newChatDraft() const {
    return store_.value(key::newChatDraft).toString();
}

void Settings::setNewChatDraft(const QString& draft) {
    store(key::newChatDraft, draft);
}

QString Settings::lastModel() const {
    return store_.value(key::lastModel).toString();
}

void Settings::setLastModel(const QString& path) {
    store(key::lastModel, path);
}

QString Settings::modelBeingLoaded() const {
    return store_.value(key::modelBeingLoaded).toString();
}

void Settings::setModelBeingLoaded(const QString& path) {
    store(key::modelBeingLoaded, path);
    store_.sync();
    if (store_.status() == QSettings::AccessError)
        qWarning("The settings could not be saved in %s", qUtf8Printable(store_.fileName()));
}

QJsonObject Settings::storedObject(const QString& key) const {
    return QJsonDocument::fromJson(store_.value(key).toString().toUtf8()).object();
}

void Settings::storeObject(const QString& key, const QJsonObject& object) {
    store_.setValue(key, QString::fromUtf8(QJsonDocument(object).toJson(QJsonDocument::Compact)));
}

bool Settings::store(const char* key, const QVariant& value) {
    if (store_.value(key) == value)
        return false;
    store_.setValue(key, value);
    return true;
}

} // namespace parlor::app
