#include "app/settings/settings_file.h"

#include "engine/base/error.h"

namespace parlor::app {
namespace {

constexpr auto versionKey = "version";
/// Long enough that dragging a slider is one write.
constexpr std::chrono::milliseconds saveDelay(250);
constexpr std::chrono::seconds retryDelay(2);

IniFile usableFile(const QString& path, int formatVersion) {
    IniFile file(path);
    if (file.value(versionKey).toInt() <= formatVersion)
        return file;
    qWarning("%s is from a later version of Parlor, and is left alone", qUtf8Printable(path));
    return IniFile(QString("%1.v%2").arg(path, QString::number(formatVersion)));
}

} // namespace

SettingsFile::SettingsFile(const QString& path, int formatVersion)
    : ini_(usableFile(path, formatVersion)), formatVersion_(formatVersion) {
    saveTimer_.setSingleShot(true);
    connect(&saveTimer_, &QTimer::timeout, this, [this] {
        saveTimer_.start();
        saveNow();
    });
}

SettingsFile::~SettingsFile() {
    disconnect();
    saveNow();
}

bool SettingsFile::setValue(const QString& key, const QVariant& value) {
    if (!ini_.setValue(key, value))
        return false;
    saveTimer_.start(saveDelay);
    return true;
}

void SettingsFile::remove(const QString& key) {
    if (ini_.remove(key))
        saveTimer_.start(saveDelay);
}

void SettingsFile::saveNow() {
    if (!saveTimer_.isActive())
        return;
    saveTimer_.stop();
    QString problem;
    try {
        ini_.setValue(versionKey, formatVersion_);
        ini_.save();
    } catch (const Error& error) {
        problem = tr("Your settings are not saved. %1 Parlor tries again.").arg(QString::fromUtf8(error.what()));
        saveTimer_.start(retryDelay);
    }
    if (std::exchange(problem_, problem) != problem)
        emit problemChanged();
}

} // namespace parlor::app
