#include "tests/cli/terminal.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <unistd.h>
#include <utmp.h>

#include <array>
#include <csignal>
#include <utility>

namespace parlor::test {
namespace {

constexpr int patienceMilliseconds = 60'000;

} // namespace

Terminal::Terminal(const QString& program, const QStringList& arguments) {
    int theirs = -1;
    const winsize size{.ws_row = 40, .ws_col = 100, .ws_xpixel = 0, .ws_ypixel = 0};
    if (openpty(&ours_, &theirs, nullptr, nullptr, &size) != 0)
        qFatal("No pseudo-terminal can be opened");
    fcntl(ours_, F_SETFD, FD_CLOEXEC);
    process_.setEnvironment({"TERM=xterm", "LC_ALL=C", "LSAN_OPTIONS=" + qEnvironmentVariable("LSAN_OPTIONS")});
    process_.setChildProcessModifier([theirs] {
        std::signal(SIGINT, SIG_DFL);
        login_tty(theirs);
    });
    process_.start(program, arguments);
    process_.waitForStarted();
    close(theirs);
}

Terminal::~Terminal() {
    close(ours_);
}

void Terminal::type(QByteArrayView keys) {
    if (write(ours_, keys.data(), keys.size()) != keys.size())
        qFatal("The pseudo-terminal cannot be written");
}

std::string Terminal::readThrough(std::string_view text) {
    while (unread_.find(text) == std::string::npos)
        if (!readSome())
            return {};
    const std::size_t end = unread_.find(text) + text.size();
    return std::exchange(unread_, unread_.substr(end)).substr(0, end);
}

int Terminal::exitStatus() {
    const bool ended = process_.waitForFinished(patienceMilliseconds);
    return ended && process_.exitStatus() == QProcess::NormalExit ? process_.exitCode() : -1;
}

bool Terminal::readSome() {
    pollfd output{.fd = ours_, .events = POLLIN, .revents = 0};
    std::array<char, 4096> bytes{};
    const auto count = poll(&output, 1, patienceMilliseconds) > 0 ? read(ours_, bytes.data(), bytes.size()) : 0;
    if (count > 0)
        unread_.append(bytes.data(), count);
    return count > 0;
}

} // namespace parlor::test
