#pragma once

#include "app/server/access.h"

#include <memory>

namespace parlor::server {

class Dispatcher;

/// The API over HTTP, on threads of its own.
class Server {
public:
    /// Throws an Error if it may not or cannot listen. The dispatcher must outlive it.
    Server(const Access& access, Dispatcher& dispatcher);
    /// Drops every client, and so stops their work.
    ~Server();

    /// What clients take as their base URL.
    const std::string& url() const { return url_; }

private:
    class Routes;
    std::unique_ptr<Routes> routes_;
    std::string url_;
};

} // namespace parlor::server
