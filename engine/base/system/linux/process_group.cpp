#include "engine/base/system/linux/process_group.h"

#include "engine/base/fail.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

namespace parlor {

// When one end of a pipe is closed, Linux signals the owner of the other. This process holds both ends, and the group
// owns both, so no code of ours has to run. PR_SET_PDEATHSIG would reach the child alone, and not its children.
ProcessGroup::ProcessGroup() {
    if (pipe2(pipe_.data(), O_CLOEXEC) != 0)
        fail("No process can be started: {}.", std::generic_category().message(errno));
}

ProcessGroup::~ProcessGroup() {
    for (const int end : pipe_)
        close(end);
}

void ProcessGroup::lead() const noexcept {
    setsid();
    for (const int end : pipe_) {
        fcntl(end, F_SETOWN, -getpid());
        fcntl(end, F_SETSIG, SIGKILL);
        fcntl(end, F_SETFL, O_ASYNC);
    }
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
}

void ProcessGroup::askToEnd() const {
    // The owner is 0 once the group is empty, so a number that has been used again is never signalled.
    if (f_owner_ex owner{}; fcntl(pipe_.front(), F_GETOWN_EX, &owner) == 0 && owner.pid > 1)
        kill(-owner.pid, SIGTERM);
}

} // namespace parlor
