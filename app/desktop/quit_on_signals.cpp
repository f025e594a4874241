#include "app/desktop/quit_on_signals.h"

#include "engine/base/system/linux/requests_to_end.h"

#include <QCoreApplication>
#include <QSocketNotifier>

namespace parlor::app {

void quitOnSignals() {
    auto* notifier = new QSocketNotifier(watchRequestsToEnd(), QSocketNotifier::Read, QCoreApplication::instance());
    QObject::connect(notifier, &QSocketNotifier::activated, notifier, [notifier] {
        notifier->setEnabled(false);
        QCoreApplication::exit();
    });
}

} // namespace parlor::app
