#include "app/settings/settings_upgrade.h"

#include "app/settings/chat_values.h"
#include "app/settings/notes.h"
#include "app/settings/setting_names.h"
#include "app/settings/settings_file.h"
#include "app/storage/json_text.h"

#include <QCoreApplication>

namespace parlor::app {
namespace {

/// Without an empty system prompt, which is the same as none.
QJsonObject chosenIn(QJsonObject values) {
    if (systemPromptIn(values).isEmpty())
        values.remove(systemPromptName);
    return values;
}

} // namespace

void upgradeSettings(SettingsFile& file, Notes& notes) {
    const QString lastModel = file.value(lastModelKey).toString();
    if (constexpr auto context = "engine/context"; file.contains(context)) {
        file.setValue(contextKey(lastModel), file.value(context));
        file.remove(context);
    }

    QStringList oldKeys;
    QMap<QString, QString> moved;
    QJsonObject forAnyModel;
    for (const QString& key : file.keys()) {
        const QString text = file.value(key).toString();
        bool isNumber = false;
        const double number = text.toDouble(&isNumber);
        if (key == "chat/draft")
            moved[unsentNote(0)] = text;
        else if (key == "chat/presets")
            moved[presetsNote] = text;
        else if (key.startsWith("models/") && key.endsWith("/values"))
            moved[key] = text;
        else if (key == "chat/systemPrompt")
            forAnyModel[systemPromptName] = text;
        else if (!key.startsWith("sampling/") && !key.startsWith("chat/"))
            continue;
        else if (isNumber)
            forAnyModel[key.section(u'/', -1)] = number;
        oldKeys << key;
    }

    forAnyModel = chosenIn(forAnyModel);
    const auto hasThem = [&](const QString& values) { return chosenIn(objectFrom(values)) == forAnyModel; };
    // Those that some model has were chosen with it, and only carried over to the others.
    const bool areUnclaimed = !forAnyModel.isEmpty() && std::ranges::none_of(moved, hasThem);
    if (areUnclaimed && !moved.contains(valuesNote(lastModel))) {
        moved[valuesNote(lastModel)] = textOf(forAnyModel);
    } else if (areUnclaimed) {
        QJsonObject presets = objectFrom(moved[presetsNote]);
        presets[QCoreApplication::translate("Settings", "Earlier defaults")] = forAnyModel;
        moved[presetsNote] = textOf(presets);
    }

    if (oldKeys.isEmpty())
        return;
    notes.adoptNotes(moved, file, [&file, oldKeys] {
        for (const QString& key : oldKeys)
            file.remove(key);
        file.saveNow();
    });
}

} // namespace parlor::app
