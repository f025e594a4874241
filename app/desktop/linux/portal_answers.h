#pragma once

#include <QDBusVariant>
#include <QObject>
#include <QVariantMap>

namespace parlor::app {

namespace portal {
inline constexpr auto service = "org.freedesktop.portal.Desktop";
inline constexpr auto path = "/org/freedesktop/portal/desktop";
} // namespace portal

/// What the XDG desktop portal sends, as signals. QtDBus itself calls no lambda.
class PortalAnswers : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

signals:
    void settingRead(const QDBusVariant& value);
    void settingChanged(const QString& group, const QString& key, const QDBusVariant& value);
    void responded(uint code, const QVariantMap& results);
};

} // namespace parlor::app
