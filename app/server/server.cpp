#include "app/server/server.h"

#include "app/server/dialects/dialects.h"
#include "app/server/dialects/response_store.h"
#include "app/server/http/listener.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

namespace parlor::server {
namespace {

/// Each request that waits or runs holds one. The rest turn requests away, and list the models.
constexpr std::size_t threads = limits::waitingRequests + limits::parallel + 8;

bool matches(std::string_view route, std::string_view path) {
    return route.size() > 1 && route.ends_with('/') ? path.starts_with(route) : path == route;
}

} // namespace

class Server::Routes {
public:
    Routes(Access access, Dispatcher& dispatcher)
        : access_(std::move(access)), catalogue_(dispatcher), services_{dispatcher, catalogue_, responses_} {}

    int port() const { return listener_.port(); }

private:
    /// What a request is for. The guards refuse it in the words of its dialect, whether or not there is such a route.
    struct Target {
        Json (*errorBody)(const ApiError&) = openAiError;
        const Route* route = nullptr;
        std::string allowedMethods = {};
    };

    void answer(Connection& client) {
        Target target;
        const auto refuse = [&](const ApiError& error) {
            // The message may quote the request.
            spdlog::info("An API request for {} got {} {}", target.route != nullptr ? target.route->path : "no route",
                         error.status, error.code);
            if (error.code == "queue_full")
                client.setHeader("Retry-After", "1");
            sendJson(client, target.errorBody(error), error.status);
        };
        try {
            Connection::RequestLine line = client.readHead();
            line.path = usualPath(line.path);
            target = targetOf(line, client);
            route(line, target, client);
        } catch (const ClientLeft&) {
            throw;
        } catch (const std::exception&) {
            refuse(apiErrorOf(std::current_exception()));
        }
    }

    /// A base URL may end with a slash or lack its /v1, as llama.cpp's server allows.
    std::string usualPath(std::string path) const {
        path.erase(0, std::max<std::size_t>(std::min(path.find_first_not_of('/'), path.size()), 1) - 1);
        if (path.size() > 1 && path.ends_with('/'))
            path.pop_back();
        for (const Dialect& dialect : dialects_)
            for (const Route& route : dialect.routes)
                if (matches(route.path, "/v1" + path))
                    return "/v1" + path;
        return path;
    }

    Target targetOf(const Connection::RequestLine& line, const Connection& client) const {
        Target target;
        for (const Dialect& dialect : dialects_) {
            for (const Route& route : dialect.routes) {
                if (target.route != nullptr || !matches(route.path, line.path))
                    continue;
                target.errorBody = dialect.errorBody;
                target.allowedMethods += (target.allowedMethods.empty() ? "" : ", ") + std::string(route.method);
                target.route = line.method == route.method ? &route : nullptr;
            }
        }
        if (line.path.starts_with("/api/"))
            target.errorBody = ollamaDialect().errorBody;
        // It shares /v1/models with OpenAI.
        else if (line.path.starts_with("/v1/messages") || client.header("anthropic-version"))
            target.errorBody = anthropicDialect().errorBody;
        return target;
    }

    /// A body is read only once its request has been admitted.
    void route(const Connection::RequestLine& line, const Target& target, Connection& client) {
        if (const auto host = client.header("Host"))
            checkHost(access_, *host, client.localAddress());
        if (const auto origin = client.header("Origin")) {
            checkOrigin(access_, *origin);
            client.setHeader("Access-Control-Allow-Origin", *origin);
            client.setHeader("Vary", "Origin");
        }
        // A browser asks first, and without the key.
        if (line.method == "OPTIONS") {
            client.setHeader("Access-Control-Allow-Methods", "GET, POST, DELETE");
            client.setHeader("Access-Control-Allow-Headers",
                             client.header("Access-Control-Request-Headers").value_or(""));
            client.respond(204, {});
            return;
        }
        if (target.route == nullptr || target.route->needsKey)
            checkKey(access_, client.header("Authorization").value_or(""), client.header("x-api-key").value_or(""));

        if (target.allowedMethods.empty())
            throw unknownPath(line.path);
        if (target.route == nullptr) {
            client.setHeader("Allow", target.allowedMethods);
            throw ApiError(405, fmt::format("{} takes {}.", line.path, target.allowedMethods), "method_not_allowed");
        }
        Exchange exchange(client, services_, line.path.substr(std::string_view(target.route->path).size()));
        target.route->answer(exchange);
    }

    static ApiError unknownPath(const std::string& path) {
        return {
            404,
            fmt::format("There is no {}. Parlor has the main routes of OpenAI, Anthropic, Ollama and llama.cpp, such "
                        "as /v1/chat/completions, /v1/messages and /api/chat.{}",
                        path,
                        path.starts_with("/v1/v1/") || path.starts_with("/v1/api/")
                            ? " Leave /v1 out of this client's base URL."
                            : ""),
            "unknown_url"};
    }

    const Access access_;
    const std::vector<Dialect> dialects_ = {openAiDialect(),    responsesDialect(), embeddingsDialect(),
                                            anthropicDialect(), ollamaDialect(),    llamaCppDialect()};
    Catalogue catalogue_;
    ResponseStore responses_;
    const Services services_;
    /// Last, so that its threads start last and end first.
    Listener listener_{access_.address, access_.port, threads, [this](Connection& client) { answer(client); }};
};

Server::Server(const Access& access, Dispatcher& dispatcher) {
    checkAccess(access);
    routes_ = std::make_unique<Routes>(access, dispatcher);
    const bool isIpv6 = access.address.find(':') != std::string::npos;
    url_ = fmt::format("http://{}:{}/v1", isIpv6 ? "[" + access.address + "]" : access.address, routes_->port());
}

Server::~Server() = default;

} // namespace parlor::server
