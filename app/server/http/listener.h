#pragma once

#include "app/server/http/connection.h"

#include <functional>
#include <memory>

namespace parlor::server {

/// Accepts HTTP connections, and answers each on one of its threads. A connection carries one request, so the body of
/// a request that was turned away can never be taken for another.
class Listener {
public:
    using Handler = std::function<void(Connection&)>;

    /// Port 0 is any free one. Clients beyond the number of threads wait. Throws an Error if it cannot listen.
    Listener(const std::string& address, int port, std::size_t threads, Handler handler);
    /// Drops every client, and waits for the handlers to return.
    ~Listener();

    int port() const;

private:
    class Acceptor;
    std::unique_ptr<Acceptor> acceptor_;
};

} // namespace parlor::server
