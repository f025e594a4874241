#include "app/desktop/session.h"

#include "app/desktop/linux/portal_answers.h"
#include "app/desktop/system_theme.h"
#include "engine/base/system/drivers.h"
#include "engine/base/system/linux/requests_to_end.h"

#include <QCoreApplication>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QOpenGLFunctions>
#include <QSocketNotifier>

namespace parlor::app {

void quitWhenAsked(const std::function<void()>& /*finish*/) {
    auto* notifier = new QSocketNotifier(watchRequestsToEnd(), QSocketNotifier::Read, QCoreApplication::instance());
    QObject::connect(notifier, &QSocketNotifier::activated, notifier, [notifier] {
        notifier->setEnabled(false);
        QCoreApplication::exit();
    });
}

bool canDrawWithGpu() {
    if (!hasGpuHardware())
        return false;
    QOffscreenSurface surface;
    surface.create();
    QOpenGLContext context;
    if (!context.create() || !context.makeCurrent(&surface))
        return false;
    const QByteArray renderer(reinterpret_cast<const char*>(context.functions()->glGetString(GL_RENDERER)));
    return !renderer.contains("llvmpipe") && !renderer.contains("softpipe");
}

void showNotification(const QString& text) {
    constexpr auto service = "org.freedesktop.Notifications";
    constexpr uint replacesNone = 0;
    constexpr int usualTimeout = -1;
    QDBusMessage call = QDBusMessage::createMethodCall(service, "/org/freedesktop/Notifications", service, "Notify");
    call << QString("Parlor") << replacesNone << QString("parlor") << text << QString() << QStringList()
         << QVariantMap{{"desktop-entry", "parlor"}} << usualTimeout;
    QDBusConnection::sessionBus().send(call);
}

// Qt 6.4 cannot say, so this asks the desktop portal.
void followColorScheme(SystemTheme& theme) {
    constexpr auto interface = "org.freedesktop.portal.Settings";
    static constexpr auto schemeGroup = "org.freedesktop.appearance";
    static constexpr auto schemeKey = "color-scheme";
    constexpr uint prefersDark = 1;
    constexpr uint prefersLight = 2;
    QDBusConnection bus = QDBusConnection::sessionBus();
    if (!bus.isConnected())
        return;

    const auto take = [&theme](const QDBusVariant& value) {
        // The portal's Read method wraps its answer in a second variant.
        const QVariant outer = value.variant();
        const uint scheme = (outer.canConvert<QDBusVariant>() ? outer.value<QDBusVariant>().variant() : outer).toUInt();
        theme.takeWish(scheme == prefersDark || scheme == prefersLight ? std::optional(scheme == prefersDark)
                                                                       : std::nullopt);
    };
    auto* answers = new PortalAnswers(&theme);
    QObject::connect(answers, &PortalAnswers::settingRead, &theme, take);
    QObject::connect(answers, &PortalAnswers::settingChanged, &theme,
                     [take](const QString& group, const QString& key, const QDBusVariant& value) {
                         if (group == schemeGroup && key == schemeKey)
                             take(value);
                     });
    // QtDBus finds the parameters' types by name.
    qRegisterMetaType<QDBusVariant>();
    bus.connect(portal::service, portal::path, interface, "SettingChanged", answers,
                SIGNAL(settingChanged(QString, QString, QDBusVariant)));
    QDBusMessage read = QDBusMessage::createMethodCall(portal::service, portal::path, interface, "Read");
    read << QString(schemeGroup) << QString(schemeKey);
    bus.callWithCallback(read, answers, SIGNAL(settingRead(QDBusVariant)));
}

void yieldForeground() {}

} // namespace parlor::app
