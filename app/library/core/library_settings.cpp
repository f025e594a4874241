#include "app/library/core/library_settings.h"

#include "app/library/core/support.h"

#include <QCoreApplication>
#include <QDir>
#include <QRegularExpression>
#include <QSaveFile>
#include <QSettings>
#include <QStandardPaths>

namespace parlor::app {
namespace {

struct LibraryFolders {
    Q_DECLARE_TR_FUNCTIONS(LibraryFolders)
};

constexpr auto downloadsKey = "folders/downloads";
constexpr auto addedKey = "folders/added";

QString configFile(const QString& name) {
    return QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation) + u'/' + name;
}

QString checkedFolder(const QString& folder) {
    if (!QFileInfo(folder).isDir())
        refuse(LibraryFolders::tr("%1 is not a folder.").arg(folder));
    return QDir::cleanPath(QDir(folder).absolutePath());
}

} // namespace

QString defaultDownloadFolder() {
    return QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/models";
}

LibrarySettings::LibrarySettings() : file_(configFile("library.ini")), tokenFile_(configFile("hub-token")) {}

QString LibrarySettings::downloadFolder() const {
    const QString chosen = QSettings(file_, QSettings::IniFormat).value(downloadsKey).toString();
    return chosen.isEmpty() ? defaultDownloadFolder() : chosen;
}

void LibrarySettings::setDownloadFolder(const QString& folder) {
    const QString chosen = folder.isEmpty() ? folder : checkedFolder(folder);
    if (!chosen.isEmpty() && !QFileInfo(chosen).isWritable())
        refuse(LibraryFolders::tr("You may not write in %1. Choose another folder.").arg(chosen));
    const QString before = downloadFolder();
    if (before != defaultDownloadFolder() && before != chosen && !QDir(before).isEmpty())
        addFolder(before);
    store(downloadsKey, chosen);
}

QStringList LibrarySettings::addedFolders() const {
    return QSettings(file_, QSettings::IniFormat).value(addedKey).toStringList();
}

void LibrarySettings::addFolder(const QString& folder) {
    QStringList folders = addedFolders() << checkedFolder(folder);
    folders.removeDuplicates();
    store(addedKey, folders);
}

void LibrarySettings::removeFolder(const QString& folder) {
    QStringList folders = addedFolders();
    folders.removeAll(folder);
    store(addedKey, folders);
}

void LibrarySettings::store(const QString& key, const QVariant& value) {
    QSettings settings(file_, QSettings::IniFormat);
    if (settings.value("version").toInt() > formatVersion)
        refuse(LibraryFolders::tr("%1 is from a later version of Parlor, and is left alone.").arg(file_));
    settings.setValue("version", formatVersion);
    settings.setValue(key, value);
    settings.sync();
    if (settings.status() != QSettings::NoError)
        refuse(LibraryFolders::tr("%1 could not be saved.").arg(file_));
}

bool LibrarySettings::tokenIsFromEnvironment() {
    return !qEnvironmentVariableIsEmpty("HF_TOKEN");
}

QString LibrarySettings::token() const {
    return (tokenIsFromEnvironment() ? qEnvironmentVariable("HF_TOKEN") : jsonObjectIn(tokenFile_)["token"].toString())
        .simplified();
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

    QDir().mkpath(QFileInfo(tokenFile_).path());
    QSaveFile file(tokenFile_);
    const QJsonDocument contents(QJsonObject{{"version", formatVersion}, {"token", trimmed}});
    if (!file.open(QIODevice::WriteOnly) || !file.setPermissions(QFile::ReadOwner | QFile::WriteOwner) ||
        file.write(contents.toJson()) < 0 || !file.commit())
        refuse(LibraryFolders::tr("%1 could not be saved: %2.").arg(tokenFile_, file.errorString()));
}

} // namespace parlor::app
