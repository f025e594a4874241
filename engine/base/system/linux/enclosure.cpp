#include "engine/base/system/linux/enclosure.h"

#include "engine/base/fail.h"
#include "engine/base/system/linux/tunnel.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstring>
#include <system_error>

namespace parlor {
namespace {

void require(bool succeeded, const char* what) {
    if (!succeeded)
        fail("{}: {}.", what, std::generic_category().message(errno));
}

bool writeSetting(const char* path, const std::string& text) {
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool isWritten = write(descriptor, text.data(), text.size()) == std::ssize(text);
    close(descriptor);
    return isWritten;
}

void enterNamespaces() {
    constexpr int kinds = CLONE_NEWNET | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWUTS;
    // Root needs no user namespace, and in one it could no longer read a model that another user owns.
    if (geteuid() == 0 && unshare(kinds) == 0)
        return;
    const std::string user = fmt::format("{0} {0} 1", geteuid());
    const std::string group = fmt::format("{0} {0} 1", getegid());
    if (unshare(kinds | CLONE_NEWUSER) != 0 || !writeSetting("/proc/self/setgroups", "deny") ||
        !writeSetting("/proc/self/uid_map", user) || !writeSetting("/proc/self/gid_map", group))
        fail("It does not let this user make user namespaces ({}). The settings user.max_user_namespaces and "
             "kernel.unprivileged_userns_clone, AppArmor or a container may forbid them.",
             errno == ENOSPC ? "their limit is reached" : std::generic_category().message(errno));
}

void furnish(const std::string& hostName) {
    require(mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0, "Mounts cannot be made private");
    // A container may refuse this. The old one stays then, and only numbers the processes as they are known outside.
    mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr);
    require(mount("parlor", enclosedFolder, "tmpfs", MS_NOSUID | MS_NODEV, "mode=700") == 0,
            "A private folder cannot be mounted");
    require(sethostname(hostName.data(), hostName.size()) == 0, "A private host name cannot be set");
    raiseLoopback();
}

/// A child that throws writes the message to `complaints`.
int runInChild(int complaints, const std::function<int()>& body) {
    const pid_t child = fork();
    require(child >= 0, "A process cannot be started");
    if (child == 0) {
        try {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            _exit(body());
        } catch (const std::exception& error) {
            _exit(write(complaints, error.what(), std::strlen(error.what())) < 0 ? 2 : 1);
        }
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        require(errno == EINTR, "A process cannot be waited for");
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

} // namespace

int runEnclosed(const std::string& hostName, const std::function<int()>& body) {
    std::array<int, 2> complaints{};
    require(pipe2(complaints.data(), O_CLOEXEC | O_NONBLOCK) == 0, "A pipe cannot be made");
    // Only a process with one thread can make a user namespace, and only its children get the new process numbers.
    // Linux kills all the others when the first of those ends.
    const int status = runInChild(complaints[1], [&] {
        enterNamespaces();
        return runInChild(complaints[1], [&] {
            furnish(hostName);
            return body();
        });
    });
    std::array<char, PIPE_BUF> complaint{};
    const ssize_t size = read(complaints[0], complaint.data(), complaint.size());
    for (const int end : complaints)
        close(end);
    if (size > 0)
        throw Error(std::string(complaint.data(), size));
    return status;
}

} // namespace parlor
