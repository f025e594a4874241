#include "engine/base/system/process.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>

namespace parlor {

std::filesystem::path thisProgram() {
    return std::filesystem::read_symlink("/proc/self/exe");
}

std::tm localTime(std::time_t time) {
    std::tm local{};
    localtime_r(&time, &local);
    return local;
}

std::string thisHostName() {
    utsname names{};
    uname(&names);
    return names.nodename;
}

void restartWithVariable(char** argv, const char* name, const char* value) {
    // By its real path, or the process would be listed as "exe".
    std::error_code error;
    const auto program = std::filesystem::read_symlink("/proc/self/exe", error);
    if (!error && setenv(name, value, 1) == 0)
        execv(program.c_str(), argv);
}

void keepFromChildren(std::uintptr_t socket) {
    fcntl(static_cast<int>(socket), F_SETFD, FD_CLOEXEC);
}

void allowRecentPort(std::uintptr_t socket) {
    const int on = 1;
    setsockopt(static_cast<int>(socket), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}

} // namespace parlor
