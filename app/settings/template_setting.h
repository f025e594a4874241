#pragma once

#include <QObject>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

class SettingsFile;

/// The user's own chat template for the loaded model, and values for its variables. Either may be empty.
class TemplateSetting : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by Settings")

    Q_PROPERTY(QString source READ source WRITE setSource NOTIFY changed)
    Q_PROPERTY(QString variables READ variables WRITE setVariables NOTIFY changed)
    Q_PROPERTY(QString sourceProblem READ sourceProblem NOTIFY changed)
    Q_PROPERTY(QString variablesProblem READ variablesProblem NOTIFY changed)

public:
    explicit TemplateSetting(SettingsFile& store) : store_(store) {}

    /// Where the loaded model's settings are stored.
    void setGroup(const QString& group);

    QString source() const;
    void setSource(const QString& source);
    QString variables() const;
    void setVariables(const QString& variables);

    /// Empty if all is well.
    QString sourceProblem() const;
    QString variablesProblem() const;

signals:
    void changed();

private:
    void store(const char* name, const QString& text);

    SettingsFile& store_;
    QString group_;
};

} // namespace parlor::app
