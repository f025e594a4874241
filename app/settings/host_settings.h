#pragma once

#include <QObject>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

class SettingsFile;

/// The machines that models are spread over. The list applies only on request, since that loads the model again.
class HostSettings : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by Settings")

    Q_PROPERTY(QString list READ list WRITE setList NOTIFY changed)
    Q_PROPERTY(QString problem READ problem NOTIFY changed)
    Q_PROPERTY(bool on READ isOn NOTIFY changed)
    Q_PROPERTY(bool canApply READ canApply NOTIFY changed)

public:
    explicit HostSettings(SettingsFile& store) : store_(store) {}

    /// As typed, in the form of a file for --hosts.
    QString list() const;
    void setList(const QString& list);
    /// Empty for a good list, or a blank one.
    QString problem() const;

    /// Puts a good list to use, or goes back to this computer alone.
    Q_INVOKABLE void spread(bool on);
    bool isOn() const { return !inUse().empty(); }
    /// Whether the list is good, and not the one in use.
    bool canApply() const;

    std::vector<std::string> inUse() const;
    void setInUse(const std::vector<std::string>& hosts);

signals:
    void changed();
    void inUseChanged();

private:
    SettingsFile& store_;
};

} // namespace parlor::app
