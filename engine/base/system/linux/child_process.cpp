#include "engine/base/system/linux/child_process.h"

#include "engine/base/fail.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <future>
#include <utility>

namespace parlor {

using namespace std::chrono_literals;

namespace {

/// Ends the processes that the leader of a session has left to this one, and waits until their memory is free.
void endOrphans(pid_t session) {
    // Each may leave orphans of its own.
    for (bool foundAny = true; std::exchange(foundAny, false);) {
        std::error_code unreadable;
        for (const auto& entry : std::filesystem::directory_iterator("/proc", unreadable)) {
            const auto id = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
            if (id <= 0 || getsid(id) != session)
                continue;
            const pid_t ended = waitpid(id, nullptr, WNOHANG);
            foundAny |= ended == id || (ended == 0 && kill(id, SIGKILL) == 0 && waitpid(id, nullptr, 0) == id);
        }
    }
}

void arrange(posix_spawn_file_actions_t& files, std::vector<int> descriptors, int output) {
    descriptors.resize(std::max<std::size_t>(descriptors.size(), STDERR_FILENO + 1), ChildProcess::usual);
    const bool hasInput = descriptors.front() != ChildProcess::usual;
    std::ranges::replace(descriptors, ChildProcess::usual, output);
    // By way of unused numbers, or one might overwrite another that is still to be copied.
    const int count = static_cast<int>(descriptors.size());
    const int spare = std::max(count, std::ranges::max(descriptors) + 1);
    for (int number = 0; number < count; ++number)
        posix_spawn_file_actions_adddup2(&files, descriptors[number], spare + number);
    for (int number = 0; number < count; ++number)
        posix_spawn_file_actions_adddup2(&files, spare + number, number);
    if (!hasInput)
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, count);
}

} // namespace

// Its output goes to a file in memory, since a pipe that nobody reads would stall it.
ChildProcess::ChildProcess(const std::vector<std::string>& arguments, const std::vector<int>& descriptors)
    : output_(memfd_create("output", MFD_CLOEXEC)) {
    const auto refuse = [&](int error) {
        fail("{} cannot be started: {}.", arguments.front(), std::generic_category().message(error));
    };
    if (output_ < 0)
        refuse(errno);
    std::vector<char*> words(arguments.size() + 1);
    std::ranges::transform(arguments, words.begin(),
                           [](const std::string& word) { return const_cast<char*>(word.c_str()); });

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    arrange(files, descriptors, output_);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    std::packaged_task<int()> spawn(
        [&] { return posix_spawn(&id_, words.front(), &files, &attributes, words.data(), environ); });
    std::future<int> spawned = spawn.get_future();
    parent_ = std::jthread([spawn = std::move(spawn)](const std::stop_token& stop) mutable {
        spawn();
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait(lock, stop, [] { return false; });
    });
    const int error = spawned.get();
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) {
        close(output_);
        refuse(error);
    }
}

ChildProcess::~ChildProcess() {
    for (const int signal : {SIGTERM, SIGKILL})
        if (!wait(0s) && kill(-id_, signal) == 0)
            wait(2s);
    endOrphans(id_);
    close(output_);
}

std::optional<int> ChildProcess::wait(std::chrono::milliseconds patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!status_) {
        if (int status = 0; waitpid(id_, &status, WNOHANG) != 0)
            status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
        else if (std::chrono::steady_clock::now() >= deadline)
            break;
        else
            std::this_thread::sleep_for(5ms);
    }
    return status_;
}

std::string ChildProcess::output() const {
    constexpr off_t most = 1 << 16;
    struct stat file{};
    fstat(output_, &file);
    std::string text(most, '\0');
    text.resize(std::max<ssize_t>(pread(output_, text.data(), most, std::max<off_t>(file.st_size - most, 0)), 0));
    return text;
}

} // namespace parlor
