#pragma once

#include <QObject>
#include <QtQmlIntegration/qqmlintegration.h>

class QDBusVariant;
Q_MOC_INCLUDE(<QDBusVariant>)

namespace parlor::app {

/// Whether the desktop is dark. Qt 6.4 cannot say, so this asks the desktop portal, and failing that the palette.
class SystemTheme : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(bool dark READ isDark NOTIFY darkChanged)

public:
    SystemTheme();

    bool isDark() const;

signals:
    void darkChanged();

private slots:
    void readScheme(const QDBusVariant& value);
    void readSetting(const QString& group, const QString& key, const QDBusVariant& value);

private:
    uint scheme_ = 0;
};

} // namespace parlor::app
