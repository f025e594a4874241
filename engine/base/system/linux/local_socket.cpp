#include "engine/base/system/linux/local_socket.h"

#include "engine/base/fail.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <system_error>
#include <utility>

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

/// One byte, with room for a descriptor beside it.
struct Parcel {
    char byte = 0;
    iovec contents{&byte, 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr header{nullptr, 0, &contents, 1, control.data(), control.size(), 0};
};

} // namespace

void waitForAny(const std::vector<Awaited>& events, std::chrono::milliseconds patience) {
    std::vector<pollfd> wanted;
    wanted.reserve(events.size());
    for (const Awaited& event : events)
        wanted.push_back({event.descriptor, static_cast<short>(event.forWriting ? POLLOUT : POLLIN), 0});
    poll(wanted.data(), wanted.size(), static_cast<int>(patience.count()));
}

LocalSocket::LocalSocket(int input, int output) : input_(input), output_(output) {
    for (const int descriptor : {input, output})
        fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) | O_NONBLOCK);
}

LocalSocket::LocalSocket(const std::string& name) : LocalSocket(openSocket(name, connect)) {
    if (!isOurs(input_))
        fail("The local socket {} is another user's.", name);
}

LocalSocket::~LocalSocket() {
    close(input_);
    if (output_ != input_)
        close(output_);
}

void LocalSocket::send(std::string_view message) {
    // A steady stream may never leave the queue empty.
    if (written_ > outgoing_.size() / 2)
        outgoing_.erase(0, std::exchange(written_, 0));
    const std::uint64_t size = message.size();
    outgoing_.append(reinterpret_cast<const char*>(&size), sizeof size).append(message);
    flush();
}

void LocalSocket::flush() {
    while (isSending()) {
        const std::string_view rest = std::string_view(outgoing_).substr(written_);
        const ssize_t count = output_ == input_ ? ::send(output_, rest.data(), rest.size(), MSG_NOSIGNAL)
                                                : write(output_, rest.data(), rest.size());
        if (count < 0 && errno == EAGAIN)
            return;
        // A broken connection shows when it is read.
        written_ += count < 0 ? rest.size() : count;
    }
}

std::optional<std::string> LocalSocket::takeMessage() {
    if (!skipped_.empty()) {
        const std::size_t start = incoming_.find(skipped_);
        if (start == std::string::npos)
            return std::nullopt;
        incoming_.erase(0, start + std::exchange(skipped_, {}).size());
    }
    std::uint64_t size = 0;
    if (incoming_.size() < sizeof size)
        return std::nullopt;
    std::memcpy(&size, incoming_.data(), sizeof size);
    if (incoming_.size() - sizeof size < size)
        return std::nullopt;
    std::string message = incoming_.substr(sizeof size, size);
    incoming_.erase(0, sizeof size + size);
    return message;
}

std::optional<std::string> LocalSocket::receive() {
    flush();
    while (true) {
        if (std::optional<std::string> message = takeMessage())
            return message;
        std::array<char, 1 << 16> piece;
        const ssize_t count = read(input_, piece.data(), piece.size());
        if (count <= 0) {
            isClosed_ |= count == 0 || errno != EAGAIN;
            return std::nullopt;
        }
        incoming_.append(piece.data(), count);
    }
}

void LocalSocket::wait(std::chrono::milliseconds patience) const {
    std::vector<Awaited> events;
    listAwaited(events);
    waitForAny(events, patience);
}

void LocalSocket::listAwaited(std::vector<Awaited>& events) const {
    if (isClosed_)
        return;
    events.push_back({input_});
    if (isSending())
        events.push_back({output_, true});
}

void LocalSocket::handOver(int descriptor) const {
    Parcel parcel;
    cmsghdr* rights = CMSG_FIRSTHDR(&parcel.header);
    rights->cmsg_len = CMSG_LEN(sizeof descriptor);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
    if (sendmsg(output_, &parcel.header, MSG_NOSIGNAL) < 0)
        fail("A socket cannot be handed over: {}.", std::generic_category().message(errno));
}

int LocalSocket::takeOver() const {
    Parcel parcel;
    while (recvmsg(input_, &parcel.header, MSG_CMSG_CLOEXEC) < 0) {
        if (errno != EAGAIN)
            fail("No socket was handed over: {}.", std::generic_category().message(errno));
        wait(std::chrono::seconds(1));
    }
    const cmsghdr* rights = CMSG_FIRSTHDR(&parcel.header);
    if (rights == nullptr)
        fail("No socket was handed over.");
    int descriptor = -1;
    std::memcpy(&descriptor, CMSG_DATA(rights), sizeof descriptor);
    return descriptor;
}

SocketPair::SocketPair() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        fail("A local socket cannot be opened: {}.", std::generic_category().message(errno));
    near_ = ends[0];
    far_ = ends[1];
}

SocketPair::~SocketPair() {
    if (near_ >= 0)
        close(near_);
    close(far_);
}

std::unique_ptr<LocalSocket> SocketPair::takeNear() {
    return std::make_unique<LocalSocket>(std::exchange(near_, -1));
}

LocalListener::LocalListener(const std::string& name) : descriptor_(openSocket(name, bind)) {
    listen(descriptor_, SOMAXCONN);
}

LocalListener::~LocalListener() {
    close(descriptor_);
}

std::unique_ptr<LocalSocket> LocalListener::accept() const {
    const int connected = accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC);
    if (connected < 0)
        return nullptr;
    auto socket = std::make_unique<LocalSocket>(connected);
    return isOurs(connected) ? std::move(socket) : nullptr;
}

} // namespace parlor
