#include "engine/base/local_socket.h"

#include "engine/base/fail.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <random>
#include <system_error>

namespace parlor {
namespace {

/// Calls connect() or bind() with a name in Linux's abstract namespace, which starts with a zero.
int openSocket(const std::string& name, int (*attach)(int, const sockaddr*, socklen_t)) {
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
    const int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (attach(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        const int error = errno;
        close(descriptor);
        fail("The local socket {} cannot be opened: {}.", name, std::generic_category().message(error));
    }
    return descriptor;
}

bool isOurs(int descriptor) {
    ucred peer{};
    socklen_t size = sizeof peer;
    return getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

std::string randomName() {
    std::random_device random;
    return fmt::format("parlor-{:08x}{:08x}{:08x}", random(), random(), random());
}

} // namespace

LocalSocket::LocalSocket(const std::string& name) : LocalSocket(openSocket(name, connect)) {
    if (!isOurs(descriptor_))
        fail("The local socket {} is another user's.", name);
}

LocalSocket::~LocalSocket() {
    close(descriptor_);
}

void LocalSocket::send(std::string_view message) {
    const std::uint64_t size = message.size();
    outgoing_.append(reinterpret_cast<const char*>(&size), sizeof size).append(message);
    flush();
}

void LocalSocket::flush() {
    while (isSending()) {
        const ssize_t count = ::send(descriptor_, &outgoing_[written_], outgoing_.size() - written_, MSG_NOSIGNAL);
        // A broken connection shows when it is read.
        if (count < 0)
            return;
        written_ += count;
    }
    outgoing_.clear();
    written_ = 0;
}

std::optional<std::string> LocalSocket::receive() {
    flush();
    while (true) {
        std::uint64_t size = 0;
        if (incoming_.size() >= sizeof size) {
            std::memcpy(&size, incoming_.data(), sizeof size);
            if (incoming_.size() - sizeof size >= size) {
                std::string message = incoming_.substr(sizeof size, size);
                incoming_.erase(0, sizeof size + size);
                return message;
            }
        }
        std::array<char, 1 << 16> piece;
        const ssize_t count = read(descriptor_, piece.data(), piece.size());
        if (count <= 0) {
            isClosed_ |= count == 0 || errno != EAGAIN;
            return std::nullopt;
        }
        incoming_.append(piece.data(), count);
    }
}

void LocalSocket::wait(std::chrono::milliseconds patience) const {
    pollfd wanted{descriptor_, static_cast<short>(isSending() ? POLLIN | POLLOUT : POLLIN), 0};
    poll(&wanted, 1, static_cast<int>(patience.count()));
}

LocalListener::LocalListener() : name_(randomName()), descriptor_(openSocket(name_, bind)) {
    listen(descriptor_, SOMAXCONN);
}

LocalListener::~LocalListener() {
    close(descriptor_);
}

std::unique_ptr<LocalSocket> LocalListener::accept(std::chrono::milliseconds patience) const {
    pollfd wanted{descriptor_, POLLIN, 0};
    poll(&wanted, 1, static_cast<int>(patience.count()));
    const int connected = accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (connected < 0)
        return nullptr;
    auto socket = std::make_unique<LocalSocket>(connected);
    return isOurs(connected) ? std::move(socket) : nullptr;
}

} // namespace parlor
