#include "app/library/core/library_settings.h"

#include "app/library/core/hub.h"
#include "app/library/core/places.h"
#include "app/library/core/support.h"
#include "app/storage/ini_file.h"
#include "app/storage/saving.h"
#include "engine/base/system/replace_file.h"

#include <QCoreApplication>
#include <QDir>
#include <QHostAddress>
#include <QRegularExpression>
#include <QStandardPaths>
#include <QUrl>

namespace parlor::app {
namespace {

struct LibraryFolders {
    Q_DECLARE_TR_FUNCTIONS(LibraryFolders)
};

constexpr auto downloadsKey = "folders/downloads";
constexpr auto addedKey = "folders/added";
constexpr auto openedKey = "models/opened";

QString configFile(const QString& name) {
    return QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation) + u'/' + name;
}

QString checkedFolder(const QString& folder) {
    if (!QFileInfo(folder).isDir())
        refuse(LibraryFolders::tr("%1 is not a folder.").arg(folder));
    return QDir::cleanPath(QDir(folder).absolutePath());
}

bool isPublicHub(const QUrl& hub) {
    return originOf(hub) == "https://huggingface.co:443" || originOf(hub) == "https://hf.co:443";
}

/// A token that names no hub belongs to the public one, or to a cache of that on this computer.
bool mayHavePublicToken(const QUrl& hub) {
    return isPublicHub(hub) || hub.host() == "localhost" || QHostAddress(hub.host()).isLoopback();
}

QString loginToken() {
    const QStringList yes{"1", "on", "yes", "true"};
    QFile file(loginTokenFile());
    if (yes.contains(qEnvironmentVariable("HF_HUB_DISABLE_IMPLICIT_TOKEN"), Qt::CaseInsensitive) ||
        !file.open(QIODevice::ReadOnly))
        return {};
    constexpr qint64 mostBytes = 1 << 14;
    return QString::fromUtf8(file.read(mostBytes)).simplified();
}

} // namespace

QString defaultDownloadFolder() {
    return QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/models";
}

LibrarySettings::LibrarySettings() : file_(configFile("library.ini")), tokenFile_(configFile("hub-token")) {
    keepPrivate(pathOf(file_));
    keepPrivate(pathOf(tokenFile_));
}

QString LibrarySettings::downloadFolder() const {
    const QString chosen = IniFile(file_).value(downloadsKey).toString();
    return chosen.isEmpty() ? defaultDownloadFolder() : chosen;
}

void LibrarySettings::setDownloadFolder(const QString& folder) {
    const QString chosen = folder.isEmpty() ? folder : checkedFolder(folder);
    if (!chosen.isEmpty() && !QFileInfo(chosen).isWritable())
        refuse(LibraryFolders::tr("You may not write in %1. Choose another folder.").arg(chosen));
    const QString before = downloadFolder();
    QStringList added = addedFolders();
    // It may be on a disk that is not connected now.
    const bool mayHoldModels = !QFileInfo::exists(before) || !QDir(before).isEmpty();
    if (before != defaultDownloadFolder() && before != chosen && mayHoldModels && !added.contains(before))
        added << before;
    store({{downloadsKey, chosen}, {addedKey, added}});
}

QStringList LibrarySettings::addedFolders() const {
    return IniFile(file_).value(addedKey).toStringList();
}

void LibrarySettings::addFolder(const QString& folder) {
    QStringList folders = addedFolders() << checkedFolder(folder);
    folders.removeDuplicates();
    store({{addedKey, folders}});
}

void LibrarySettings::removeFolder(const QString& folder) {
    QStringList folders = addedFolders();
    if (folders.removeAll(folder) > 0)
        store({{addedKey, folders}});
    if (QStringList models = openedModels(); models.removeAll(folder) > 0)
        store({{openedKey, models}});
}

QStringList LibrarySettings::openedModels() const {
    return IniFile(file_).value(openedKey).toStringList();
}

void LibrarySettings::addOpenedModel(const QString& path) {
    if (QStringList models = openedModels(); !models.contains(path))
        store({{openedKey, models << path}});
}

void LibrarySettings::store(const QVariantMap& values) {
    IniFile settings(file_);
    if (settings.value("version").toInt() > formatVersion)
        refuse(LibraryFolders::tr("%1 is from a later version of Parlor, and is left alone.").arg(file_));
    settings.setValue("version", formatVersion);
    for (const auto& [key, value] : values.asKeyValueRange())
        settings.setValue(key, value);
    settings.save();
}

AccessToken LibrarySettings::tokenFor(const QString& endpoint) const {
    for (const char* variable : {"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"})
        if (const QString text = qEnvironmentVariable(variable).simplified(); !text.isEmpty())
            return {text, AccessToken::Source::Variable};

    const QUrl hub(endpoint);
    const QJsonObject saved = jsonObjectIn(tokenFile_);
    const bool isForThisHub = saved.contains("hub") ? saved["hub"] == originOf(hub) : mayHavePublicToken(hub);
    if (const QString text = saved["token"].toString().simplified(); !text.isEmpty() && isForThisHub)
        return {text, AccessToken::Source::Saved};
    if (const QString text = mayHavePublicToken(hub) ? loginToken() : QString(); !text.isEmpty())
        return {text, AccessToken::Source::Login};
    return {};
}

QString LibrarySettings::token() const {
    return jsonObjectIn(tokenFile_).value("token").toString();
}

void LibrarySettings::setToken(const QString& token) {
    const QString trimmed = token.trimmed();
    if (trimmed.isEmpty()) {
        if (QFile::exists(tokenFile_) && !QFile::remove(tokenFile_))
            refuse(LibraryFolders::tr("%1 could not be deleted.").arg(tokenFile_));
        return;
    }
    if (trimmed.contains(QRegularExpression("[^!-~]")))
        refuse(LibraryFolders::tr("That is not an access token: it has spaces or unusual letters. Copy it again."));

    QJsonObject contents{{"version", formatVersion}, {"token", trimmed}};
    if (const QUrl hub(hubEndpoint()); !isPublicHub(hub))
        contents["hub"] = originOf(hub);
    saveFile(tokenFile_, QJsonDocument(contents).toJson());
}

} // namespace parlor::app
