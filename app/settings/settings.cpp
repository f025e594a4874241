#include "app/settings/settings.h"

#include <QMetaEnum>
#include <QThread>

namespace parlor::app {
namespace {

namespace key {
constexpr auto version = "version";
constexpr auto systemPrompt = "chat/systemPrompt";
constexpr auto thinking = "chat/thinking";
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

QString modelGroup(const ModelInfo& model) {
    return "models/" + QByteArray::fromStdString(model.path.string()).toPercentEncoding();
}

} // namespace

Settings::Settings(const QString& file) : store_(usableFile(file), QSettings::IniFormat) {
    store(key::version, QString::number(formatVersion));
    setSamplingDefaults({});
    for (const NumberSetting* setting :
         {&temperature_, &topK_, &topP_, &minP_, &repeatPenalty_, &repeatLastN_, &presencePenalty_, &frequencyPenalty_})
        connect(setting, &NumberSetting::valueChanged, this, &Settings::samplingChanged);
}

int Settings::cores() {
    return QThread::idealThreadCount();
}

void Settings::adoptDefaults(const ModelInfo& model) {
    setSamplingDefaults(model.recommended);
    chatTemplate_.setGroup(modelGroup(model));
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

Sampling Settings::sampling() const {
    const auto real = [](const NumberSetting& setting) { return static_cast<float>(setting.value()); };
    return {.temperature = real(temperature_),
            .topK = topK_.integer(),
            .topP = real(topP_),
            .minP = real(minP_),
            .repeatPenalty = real(repeatPenalty_),
            .repeatLastN = repeatLastN_.integer(),
            .presencePenalty = real(presencePenalty_),
            .frequencyPenalty = real(frequencyPenalty_),
            .seed = std::optional<std::uint64_t>(seed_.chosen())};
}

QString Settings::systemPrompt() const {
    return store_.value(key::systemPrompt).toString();
}

void Settings::setSystemPrompt(const QString& prompt) {
    if (store(key::systemPrompt, prompt))
        emit systemPromptChanged();
}

bool Settings::thinking() const {
    return store_.value(key::thinking, true).toBool();
}

void Settings::setThinking(bool thinking) {
    if (store(key::thinking, thinking))
        emit thinkingChanged();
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

bool Settings::store(const char* key, const QVariant& value) {
    if (store_.value(key) == value)
        return false;
    store_.setValue(key, value);
    return true;
}

} // namespace parlor::app
