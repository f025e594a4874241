#pragma once

#include "app/server/catalogue.h"
#include "app/server/exchange/follower.h"

#include <nlohmann/json.hpp>

namespace parlor::server {

class ResponseStore;

/// What all of a server's routes share.
struct Services {
    Dispatcher& dispatcher;
    Catalogue& catalogue;
    ResponseStore& responses;
};

/// A request that has passed the guards, for its route to answer.
class Exchange {
public:
    Exchange(Connection& connection, const Services& shared, std::string rest)
        : client(connection), services(shared), tail(std::move(rest)) {}

    Connection& client;
    const Services& services;
    const std::string tail; ///< What follows a route's path that ends with a slash.

    /// Reads a JSON object within the limits. It lasts until submit(), since a request may then wait for long.
    Field readBody();
    /// Finds the model that it names, and queues it.
    Follower submit(Request request);
    void send(const Json& json) const { sendJson(client, json); }

private:
    Json body_;
};

struct Route {
    const char* method;
    const char* path; ///< If it ends with a slash and is more than that, it stands for all that start with it.
    void (*answer)(Exchange&);
    bool needsKey = true;
};

/// One API's way of asking and answering.
struct Dialect {
    std::vector<Route> routes;
    Json (*errorBody)(const ApiError&);
};

/// Refuses more pictures than a request may have. Returns about how many bytes of JSON they take.
std::size_t checkPicturesIn(const Field& given);

} // namespace parlor::server
