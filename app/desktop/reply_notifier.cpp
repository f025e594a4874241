#include "app/desktop/reply_notifier.h"

#include "app/desktop/session.h"
#include "app/inference/engine_thread.h"

#include <QWindow>

namespace parlor::app {
namespace {

constexpr double longSeconds = 10;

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
        // It says nothing of the chat, since a notification may show on a locked screen.
        showNotification(QObject::tr("The reply has ended"));
    });
}

} // namespace parlor::app
