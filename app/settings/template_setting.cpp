#include "app/settings/template_setting.h"

#include "app/settings/settings_file.h"

#include "engine/session/chat_template.h"

#include <QJsonDocument>

namespace parlor::app {
namespace {

constexpr auto sourceKey = "/template";
constexpr auto variablesKey = "/templateVariables";

} // namespace

void TemplateSetting::setGroup(const QString& group) {
    group_ = group;
    emit changed();
}

QString TemplateSetting::source() const {
    return store_.value(group_ + sourceKey).toString();
}

void TemplateSetting::setSource(const QString& source) {
    store(sourceKey, source);
}

QString TemplateSetting::variables() const {
    return store_.value(group_ + variablesKey).toString();
}

void TemplateSetting::setVariables(const QString& variables) {
    store(variablesKey, variables);
}

QString TemplateSetting::sourceProblem() const try {
    const ChatTemplate parsed(source().toStdString());
    return {};
} catch (const std::exception& error) {
    return QString::fromUtf8(error.what());
}

QString TemplateSetting::variablesProblem() const {
    const QByteArray text = variables().toUtf8();
    QJsonParseError error;
    if (text.isEmpty() || QJsonDocument::fromJson(text, &error).isObject())
        return {};
    if (error.error != QJsonParseError::NoError)
        return tr("This is not valid JSON: %1.").arg(error.errorString());
    return tr("This must be a JSON object, with a value for each name.");
}

void TemplateSetting::store(const char* name, const QString& text) {
    if (text.trimmed().isEmpty())
        store_.remove(group_ + name);
    else
        store_.setValue(group_ + name, text);
    emit changed();
}

} // namespace parlor::app
