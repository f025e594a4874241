#include "app/desktop/quit_on_signals.h"

#include <QCoreApplication>
#include <QSocketNotifier>

#include <sys/eventfd.h>

#include <csignal>

namespace parlor::app {

void quitOnSignals() {
    static const int signalled = eventfd(0, EFD_CLOEXEC);
    auto* notifier = new QSocketNotifier(signalled, QSocketNotifier::Read, QCoreApplication::instance());
    QObject::connect(notifier, &QSocketNotifier::activated, notifier, [notifier] {
        notifier->setEnabled(false);
        QCoreApplication::exit();
    });

    struct sigaction action{};
    action.sa_handler = [](int /*signal*/) { eventfd_write(signalled, 1); };
    action.sa_flags = SA_RESTART | SA_RESETHAND;
    for (const int signal : {SIGTERM, SIGINT, SIGHUP})
        // A signal that is ignored, as under nohup, stays ignored.
        if (struct sigaction before{}; sigaction(signal, nullptr, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signal, &action, nullptr);
}

} // namespace parlor::app
