#include "app/desktop/system_theme.h"

#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusVariant>
#include <QGuiApplication>
#include <QPalette>

namespace parlor::app {
namespace {

constexpr auto service = "org.freedesktop.portal.Desktop";
constexpr auto path = "/org/freedesktop/portal/desktop";
constexpr auto interface = "org.freedesktop.portal.Settings";
constexpr auto schemeGroup = "org.freedesktop.appearance";
constexpr auto schemeKey = "color-scheme";
constexpr uint prefersDark = 1;
constexpr uint prefersLight = 2;

} // namespace

SystemTheme::SystemTheme() {
    QDBusConnection bus = QDBusConnection::sessionBus();
    if (!bus.isConnected())
        return;
    // QtDBus finds the slots' parameter types by name.
    qRegisterMetaType<QDBusVariant>();
    bus.connect(service, path, interface, "SettingChanged", this, SLOT(readSetting(QString, QString, QDBusVariant)));
    QDBusMessage read = QDBusMessage::createMethodCall(service, path, interface, "Read");
    read << QString(schemeGroup) << QString(schemeKey);
    bus.callWithCallback(read, this, SLOT(readScheme(QDBusVariant)));
}

bool SystemTheme::isDark() const {
    if (scheme_ == prefersDark || scheme_ == prefersLight)
        return scheme_ == prefersDark;
    const QPalette palette = QGuiApplication::palette();
    return palette.window().color().lightness() < palette.windowText().color().lightness();
}

void SystemTheme::readScheme(const QDBusVariant& value) {
    // The portal's Read method wraps its answer in a second variant.
    const QVariant outer = value.variant();
    scheme_ = (outer.canConvert<QDBusVariant>() ? outer.value<QDBusVariant>().variant() : outer).toUInt();
    emit darkChanged();
}

void SystemTheme::readSetting(const QString& group, const QString& key, const QDBusVariant& value) {
    if (group == schemeGroup && key == schemeKey)
        readScheme(value);
}

} // namespace parlor::app
