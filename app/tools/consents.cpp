#include "app/tools/consents.h"

#include "app/storage/saving.h"
#include "app/tools/mcp/support.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace parlor::app {
namespace {

constexpr int consentsVersion = 1;

} // namespace

// A file that cannot be read gives no consent, so the user is only asked again.
Consents::Consents(QString path) : path_(std::move(path)) {
    QFile file(path_);
    if (path_.isEmpty() || !file.open(QIODevice::ReadOnly))
        return;
    const QJsonObject whole = QJsonDocument::fromJson(file.readAll()).object();
    if (whole["version"].toInt() > consentsVersion) {
        problem_ = mcp::Text::tr("%1 is from a later version of Parlor, so consents last only until you quit.")
                       .arg(std::exchange(path_, {}));
        return;
    }
    for (const QJsonValue consent : whole["allowed"].toArray())
        consents_.append({consent["server"].toString(), consent["tool"].toString(),
                          consent["entry"].toString().toLatin1(), consent["definition"].toString().toLatin1()});
}

bool Consents::has(const Tool& tool) const {
    return !tool.fingerprint.isEmpty() && std::ranges::any_of(consents_, [&](const Consent& consent) {
        return consent.isFor(tool) && consent.definition == tool.fingerprint;
    });
}

void Consents::give(const Tool& tool, const QByteArray& entry) {
    consents_.removeIf([&](const Consent& consent) { return consent.isFor(tool); });
    consents_.append({tool.server, tool.ownName, entry, tool.fingerprint});
    save();
}

void Consents::withdraw(const Tool& tool) {
    end([&](const Consent& consent) { return consent.isFor(tool); });
}

QStringList Consents::toolsOf(const QString& server) const {
    QStringList tools;
    for (const Consent& consent : consents_)
        if (consent.server == server)
            tools << consent.tool;
    return tools;
}

void Consents::keepOnly(const QMap<QString, QByteArray>& entries) {
    end([&](const Consent& consent) { return entries.value(consent.server) != consent.entry; });
}

void Consents::endChanged(const QList<Tool>& listed) {
    end([&](const Consent& consent) {
        return std::ranges::any_of(
            listed, [&](const Tool& tool) { return consent.isFor(tool) && consent.definition != tool.fingerprint; });
    });
}

void Consents::end(const std::function<bool(const Consent&)>& ends) {
    if (consents_.removeIf(ends) > 0)
        save();
}

void Consents::save() {
    if (path_.isEmpty())
        return;
    QJsonArray allowed;
    for (const Consent& consent : std::as_const(consents_))
        allowed << QJsonObject{{"server", consent.server},
                               {"tool", consent.tool},
                               {"entry", QString::fromLatin1(consent.entry)},
                               {"definition", QString::fromLatin1(consent.definition)}};
    try {
        saveFile(path_, QJsonDocument(QJsonObject{{"version", consentsVersion}, {"allowed", allowed}}).toJson());
        problem_.clear();
    } catch (const Error& error) {
        problem_ = QString::fromUtf8(error.what());
        // Or a consent that has ended would be back at the next start.
        QFile::remove(path_);
    }
}

} // namespace parlor::app
