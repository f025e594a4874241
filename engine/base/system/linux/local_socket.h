#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace parlor {

/// What a process waits for: that a descriptor can be read, or written.
struct Awaited {
    int descriptor;
    bool forWriting = false;
};

void waitForAny(const std::vector<Awaited>& events, std::chrono::milliseconds patience);

/// Carries whole messages between two processes of one user on this machine. Only wait() ever waits.
class LocalSocket {
public:
    /// Takes over a connected socket.
    explicit LocalSocket(int descriptor) : LocalSocket(descriptor, descriptor) {}
    /// Takes over two pipes or sockets, such as those that an SSH server gives a command.
    LocalSocket(int input, int output);
    /// Connects to a LocalListener. Throws an Error if there is none.
    explicit LocalSocket(const std::string& name);
    ~LocalSocket();
    LocalSocket(const LocalSocket&) = delete;
    LocalSocket& operator=(const LocalSocket&) = delete;

    /// What cannot be written now is written by later calls of send() and receive().
    void send(std::string_view message);
    bool isSending() const { return written_ < outgoing_.size(); }
    std::optional<std::string> receive();
    /// Whether the other end has gone. Its last messages can still be received.
    bool isClosed() const { return isClosed_; }
    /// Has receive() drop all bytes up to the end of this message, such as what a login prints before it.
    void skipPast(std::string message) { skipped_ = std::move(message); }

    /// Until there is something to read, or room for what is to be written.
    void wait(std::chrono::milliseconds patience) const;
    /// Adds what wait() waits for, unless it is closed.
    void listAwaited(std::vector<Awaited>& events) const;

    /// Gives the other process a copy of a descriptor, in place of any message.
    void handOver(int descriptor) const;
    /// Waits for that. Throws an Error if the other end goes first.
    int takeOver() const;

private:
    void flush();
    std::optional<std::string> takeMessage();

    int input_;
    int output_;
    std::string incoming_;
    std::string outgoing_;
    std::string skipped_;
    std::size_t written_ = 0;
    bool isClosed_ = false;
};

/// Two connected sockets, each closed with this unless it has been taken.
class SocketPair {
public:
    SocketPair();
    ~SocketPair();
    SocketPair(const SocketPair&) = delete;
    SocketPair& operator=(const SocketPair&) = delete;

    int near() const { return near_; }
    int far() const { return far_; }
    std::unique_ptr<LocalSocket> takeNear();

private:
    int near_;
    int far_;
};

/// Listens under a name that belongs to this network and leaves no file behind, and turns away other users.
class LocalListener {
public:
    explicit LocalListener(const std::string& name);
    ~LocalListener();
    LocalListener(const LocalListener&) = delete;
    LocalListener& operator=(const LocalListener&) = delete;

    int descriptor() const { return descriptor_; }
    /// Null if nobody is waiting.
    std::unique_ptr<LocalSocket> accept() const;

private:
    int descriptor_;
};

} // namespace parlor
