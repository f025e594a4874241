#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

namespace parlor {

/// Carries whole messages between two processes of one user on this machine. Only wait() ever waits.
class LocalSocket {
public:
    /// Takes over a connected socket.
    explicit LocalSocket(int descriptor) : descriptor_(descriptor) {}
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

    /// Until there is something to read, or room for what is to be written.
    void wait(std::chrono::milliseconds patience) const;

private:
    void flush();

    int descriptor_;
    std::string incoming_;
    std::string outgoing_;
    std::size_t written_ = 0;
    bool isClosed_ = false;
};

/// Listens under a random name that leaves no file behind, and turns away other users.
class LocalListener {
public:
    LocalListener();
    ~LocalListener();
    LocalListener(const LocalListener&) = delete;
    LocalListener& operator=(const LocalListener&) = delete;

    const std::string& name() const { return name_; }
    /// Null if nobody came in time.
    std::unique_ptr<LocalSocket> accept(std::chrono::milliseconds patience) const;

private:
    std::string name_;
    int descriptor_;
};

} // namespace parlor
