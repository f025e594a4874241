#include "engine/base/system/process.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <sstream>
#include <vector>

namespace parlor {

std::filesystem::path userCacheFolder() {
    if (const char* chosen = std::getenv("XDG_CACHE_HOME"); chosen != nullptr && *chosen == '/')
        return chosen;
    const char* home = std::getenv("HOME");
    return home != nullptr && *home == '/' ? std::filesystem::path(home) / ".cache" : std::filesystem::path();
}

std::optional<std::filesystem::path> findProgram(const std::string& name) {
    const char* path = std::getenv("PATH");
    std::istringstream folders(path != nullptr ? path : "");
    std::string folder = thisProgram().parent_path();
    do {
        if (auto program = std::filesystem::path(folder) / name;
            program.is_absolute() && access(program.c_str(), X_OK) == 0)
            return program;
    } while (std::getline(folders, folder, ':'));
    return std::nullopt;
}

std::filesystem::path thisProgram() {
    return std::filesystem::read_symlink("/proc/self/exe");
}

std::string thisHostName() {
    utsname names{};
    uname(&names);
    return names.nodename;
}

void nameThisProcess(const char* name) {
    prctl(PR_SET_NAME, name);
}

void setVariable(const char* name, const char* value) {
    setenv(name, value, 1);
}

void unsetVariables(std::string_view prefix) {
    std::vector<std::string> names;
    for (char** entry = environ; *entry != nullptr; ++entry)
        if (const std::string_view variable = *entry; variable.starts_with(prefix))
            names.emplace_back(variable.substr(0, variable.find('=')));
    for (const std::string& name : names)
        unsetenv(name.c_str());
}

void restartWithVariable(char** argv, const char* name, const char* value) {
    // By its real path, or the process would be listed as "exe".
    std::error_code error;
    const auto program = std::filesystem::read_symlink("/proc/self/exe", error);
    if (!error && setenv(name, value, 1) == 0)
        execv(program.c_str(), argv);
}

void keepFromChildren(int descriptor) {
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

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
