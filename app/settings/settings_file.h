#pragma once

#include "app/storage/ini_file.h"

#include <QObject>
#include <QTimer>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// An IniFile that saves itself soon after each change, and keeps trying if it cannot.
class SettingsFile : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by the settings")

    /// Why the latest changes are not on the disk; usually empty.
    Q_PROPERTY(QString problem READ problem NOTIFY problemChanged)

public:
    /// A file in a later format is left alone, and one beside it is used.
    SettingsFile(const QString& path, int formatVersion);
    ~SettingsFile() override;

    QStringList keys() const { return ini_.keys(); }
    bool contains(const QString& key) const { return ini_.contains(key); }
    QVariant value(const QString& key, const QVariant& otherwise = {}) const { return ini_.value(key, otherwise); }
    /// Returns whether that changed anything.
    bool setValue(const QString& key, const QVariant& value);
    void remove(const QString& key);

    void saveNow();
    QString problem() const { return problem_; }

signals:
    void problemChanged();

private:
    IniFile ini_;
    int formatVersion_;
    QTimer saveTimer_;
    QString problem_;
};

} // namespace parlor::app
