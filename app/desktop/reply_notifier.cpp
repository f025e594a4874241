#include "app/desktop/reply_notifier.h"

#include "app/inference/engine_thread.h"

#include <QDBusConnection>
#include <QDBusMessage>
#include <QWindow>

namespace parlor::app {
namespace {

constexpr double longSeconds = 10;

/// Says nothing of the chat, since a notification may show on a locked screen.
void notify() {
    constexpr auto service = "org.freedesktop.Notifications";
    constexpr uint replacesNone = 0;
    constexpr int usualTimeout = -1;
    QDBusMessage call = QDBusMessage::createMethodCall(service, "/org/freedesktop/Notifications", service, "Notify");
    call << QString("Parlor") << replacesNone << QString("parlor") << QObject::tr("The reply has ended") << QString()
         << QStringList() << QVariantMap{{"desktop-entry", "parlor"}} << usualTimeout;
    QDBusConnection::sessionBus().send(call);
}

} // namespace

void notifyOfLongReplies(const EngineThread& engine, QWindow& window) {
    const auto seconds = std::make_shared<double>();
    QObject::connect(&engine, &EngineThread::token, &window, [seconds](RequestId /*id*/, const TokenEvent& event) {
        *seconds = event.stats.promptSeconds + event.stats.replySeconds;
    });
    QObject::connect(&engine, &EngineThread::idle, &window, [seconds, &window] {
        if (std::exchange(*seconds, 0) < longSeconds || window.isActive())
            return;
        window.alert(0);
        notify();
    });
}

} // namespace parlor::app
