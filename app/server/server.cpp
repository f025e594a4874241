#include "app/server/server.h"

#include "app/server/dispatcher.h"
#include "app/server/http/listener.h"
#include "app/server/model_names.h"
#include "app/server/openai/requests.h"
#include "app/server/openai/responses.h"
#include "app/server/request_limits.h"

#include <fmt/core.h>

#include <set>
#include <utility>

namespace parlor::server {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Each waiting request holds one. The rest turn requests away, and list the models.
constexpr std::size_t threads = limits::waitingRequests + 8;
constexpr auto betweenLooksAtClient = 50ms;
constexpr auto betweenKeepAlives = 1s;
/// How long a stream that waits for its turn keeps its status back, in case its request is refused.
constexpr auto longestSilence = 10s;
constexpr auto libraryLifetime = 5s;

constexpr std::string_view modelsPath = "/v1/models";
constexpr const char* chatPath = "/v1/chat/completions";
constexpr const char* completionsPath = "/v1/completions";

void sendJson(Connection& client, std::string json, int status = 200) {
    client.setHeader("Content-Type", "application/json");
    client.respond(status, std::move(json));
}

void sendError(Connection& client, const ApiError& error) {
    if (error.code == "queue_full")
        client.setHeader("Retry-After", "1");
    sendJson(client, errorBody(error), error.status);
}

/// A ticket as the thread of its client follows it. The work on its reply stops when this goes.
class Follower {
public:
    /// `model` is the name for the reply, if not the model's own.
    Follower(std::shared_ptr<Ticket> ticket, std::string model)
        : ticket_(std::move(ticket)), model_(std::move(model)) {}
    ~Follower() { ticket_->abandon(); }
    Follower(const Follower&) = delete;
    Follower& operator=(const Follower&) = delete;

    /// Waits for what the response's status depends on: a whole reply's end, or a stream's start.
    void awaitStatus(Connection& client) {
        const Clock::time_point deadline = Clock::now() + longestSilence;
        while (!news_.ending && !news_.error &&
               !(ticket_->request.stream && (news_.model || Clock::now() > deadline))) {
            client.checkClient();
            takeNews();
        }
        if (news_.error)
            throw ApiError(*news_.error);
    }

    std::string wholeReply() {
        return ReplyWriter(ticket_->request, news_.model.value_or(""))
            .whole(news_.piece, news_.ending.value_or(Ending()));
    }

    void stream(Connection& client) {
        client.setHeader("Cache-Control", "no-cache");
        client.setHeader("Content-Type", "text/event-stream");
        client.beginStream();
        std::optional<ReplyWriter> writer;
        for (Clock::time_point keepAliveDue;; takeNews()) {
            std::string events;
            if (news_.model && !writer)
                events += writer.emplace(ticket_->request, *news_.model).openingEvents();
            if (writer)
                events += writer->events(std::exchange(news_.piece, {}));
            if (writer && news_.ending)
                events += writer->closingEvents(*news_.ending);
            if (news_.error)
                events += errorEvent(*news_.error);
            if (events.empty() && Clock::now() >= keepAliveDue)
                events = keepAliveEvent;

            client.checkClient();
            client.stream(events);
            if (news_.ending || news_.error) {
                client.endStream();
                return;
            }
            keepAliveDue = events.empty() ? keepAliveDue : Clock::now() + betweenKeepAlives;
        }
    }

private:
    void takeNews() {
        Ticket::News later = ticket_->take(betweenLooksAtClient);
        news_.piece.append(later.piece);
        later.piece = std::move(news_.piece);
        news_ = std::move(later);
        if (news_.model && !model_.empty())
            news_.model = model_;
    }

    std::shared_ptr<Ticket> ticket_;
    std::string model_;
    Ticket::News news_;
};

} // namespace

class Server::Routes {
public:
    Routes(Access access, Dispatcher& dispatcher) : access_(std::move(access)), dispatcher_(dispatcher) {}

    int port() const { return listener_.port(); }

private:
    void answer(Connection& client) {
        try {
            route(client);
        } catch (const ClientLeft&) {
            throw;
        } catch (const ApiError& error) {
            sendError(client, error);
        } catch (const std::exception& error) {
            sendError(client, ApiError(500, error.what()));
        }
    }

    /// A body is read only once its request has been admitted.
    void route(Connection& client) {
        const auto [method, path] = client.readHead();
        if (const auto host = client.header("Host"))
            checkHost(access_, *host, client.localAddress());
        if (const auto origin = client.header("Origin")) {
            checkOrigin(access_, *origin);
            client.setHeader("Access-Control-Allow-Origin", *origin);
            client.setHeader("Vary", "Origin");
        }
        // A browser asks first, and without the key.
        if (method == "OPTIONS") {
            client.setHeader("Access-Control-Allow-Methods", "GET, POST");
            client.setHeader("Access-Control-Allow-Headers",
                             client.header("Access-Control-Request-Headers").value_or(""));
            client.respond(204, {});
            return;
        }
        checkKey(access_, client.header("Authorization").value_or(""));

        const bool asksForModels = path == modelsPath || path.starts_with(std::string(modelsPath) + "/");
        if (!asksForModels && path != chatPath && path != completionsPath)
            throw ApiError(404,
                           fmt::format("There is no {}. Parlor serves {}, {} and {}.", path, modelsPath, chatPath,
                                       completionsPath),
                           "unknown_url");
        if (const char* allowed = asksForModels ? "GET" : "POST"; method != allowed) {
            client.setHeader("Allow", allowed);
            throw ApiError(405, fmt::format("{} takes {}.", path, allowed), "method_not_allowed");
        }
        if (asksForModels) {
            describeModels(path.substr(std::min(path.size(), modelsPath.size() + 1)), client);
            return;
        }
        Request request = parseRequest(path == chatPath ? Endpoint::Chat : Endpoint::Completions, client.readBody());
        complete(std::move(request), client);
    }

    /// All of them, without a name.
    void describeModels(const std::string& name, Connection& client) {
        if (!name.empty()) {
            const auto model = modelCalled(name);
            if (!model || !model->mayRun)
                throw modelNotFound(name, {});
            sendJson(client, modelBody(model->name));
            return;
        }
        const std::string loaded = dispatcher_.loadedModel();
        std::vector<std::string> names;
        if (!loaded.empty())
            names.push_back(loaded);
        for (const LibraryModel& model : library())
            if (model.mayRun && std::ranges::count(names, model.name) == 0)
                names.push_back(model.name);
        sendJson(client, modelListBody(names));
    }

    void complete(Request request, Connection& client) {
        const bool isStream = request.stream;
        // The loaded model also answers to a name that is like none, as many clients can send only OpenAI's.
        const LibraryModel model = modelCalled(request.model).value_or(LibraryModel());
        const auto ticket = std::make_shared<Ticket>(std::move(request), model.path);
        Follower follower(ticket, model.path.empty() ? "" : model.name);
        dispatcher_.submit(ticket);
        follower.awaitStatus(client);
        if (isStream)
            follower.stream(client);
        else
            sendJson(client, follower.wholeReply());
    }

    /// See findModel().
    std::optional<LibraryModel> modelCalled(const std::string& name) {
        const std::string loaded = dispatcher_.loadedModel();
        if (name.empty() || name == loaded)
            return LibraryModel{loaded, {}};
        return findModel(name, loaded, library(name));
    }

    /// A name that is new to it has it look again, since that model may only just have come.
    std::vector<LibraryModel> library(const std::string& sought = {}) {
        const std::lock_guard lock(libraryMutex_);
        const bool hasExpired = Clock::now() >= libraryExpiry_;
        if (hasExpired) {
            soughtNames_.clear();
            libraryExpiry_ = Clock::now() + libraryLifetime;
        }
        const bool isUnlisted = !sought.empty() && std::ranges::count(library_, sought, &LibraryModel::name) == 0;
        if ((isUnlisted && soughtNames_.insert(std::hash<std::string>()(sought)).second) || hasExpired)
            library_ = libraryModels();
        return library_;
    }

    const Access access_;
    Dispatcher& dispatcher_;
    std::mutex libraryMutex_;
    std::vector<LibraryModel> library_;
    Clock::time_point libraryExpiry_;
    std::set<std::size_t> soughtNames_; ///< The hashes of those that have had a search of their own.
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
