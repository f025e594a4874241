#pragma once

#include <httplib.h>

namespace parlor::server {

/// cpp-httplib's server, with connections of our own making. Version 0.11 tells a handler nothing of a client that has
/// left, limits neither the headers nor the time that a request takes to arrive, and reads the body of a request that
/// was turned away as the next request. Here a connection carries one request, within the limits.
class Listener : public httplib::Server {
public:
    explicit Listener(std::size_t threads);
    ~Listener() override;

    /// Answers from now on, and returns the port, for which 0 asks for any. Throws an Error if it cannot listen.
    int open(const std::string& address, int port);

    /// For a handler, of its own client. Every client seems to have left once the listener is being destroyed.
    static bool hasClientLeft();

private:
    bool process_and_close_socket(socket_t socket) override;

    std::mutex mutex_;
    std::set<socket_t> connections_;
    std::thread accepter_;
};

} // namespace parlor::server
