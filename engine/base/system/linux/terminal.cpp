#include "engine/base/system/terminal.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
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

bool inputIsPending() {
    struct stat status{};
    if (fstat(STDIN_FILENO, &status) != 0)
        return false;
    if (S_ISREG(status.st_mode))
        return lseek(STDIN_FILENO, 0, SEEK_CUR) < status.st_size;
    if (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode))
        return false;
    // With no bytes to give, only a pipe that has been closed is ready.
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN, .revents = 0};
    int bytes = 0;
    return poll(&input, 1, 0) == 0 || (ioctl(STDIN_FILENO, FIONREAD, &bytes) == 0 && bytes > 0);
}

} // namespace parlor
