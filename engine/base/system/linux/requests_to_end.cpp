#include "engine/base/system/linux/requests_to_end.h"

#include <sys/eventfd.h>

#include <csignal>
#include <initializer_list>

namespace parlor {

int watchRequestsToEnd() {
    static const int signalled = eventfd(0, EFD_CLOEXEC);
    struct sigaction action{};
    action.sa_handler = [](int /*signal*/) { eventfd_write(signalled, 1); };
    action.sa_flags = SA_RESTART | SA_RESETHAND;
    for (const int signal : {SIGTERM, SIGINT, SIGHUP})
        // A signal that is ignored, as under nohup, stays ignored.
        if (struct sigaction before{}; sigaction(signal, nullptr, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signal, &action, nullptr);
    return signalled;
}

} // namespace parlor
