#include "engine/base/terminal.h"

#include <poll.h>
#include <unistd.h>

namespace parlor {

bool inputIsTerminal() {
    return isatty(STDIN_FILENO) == 1 && isatty(STDOUT_FILENO) == 1;
}

bool moreInputFollows() {
    constexpr int milliseconds = 20;
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN, .revents = 0};
    return poll(&input, 1, milliseconds) > 0 && input.revents == POLLIN;
}

} // namespace parlor
