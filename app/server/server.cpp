#include "app/server/server.h"

#include "app/server/job.h"
#include "app/server/listener.h"
#include "app/server/model_names.h"
#include "app/server/request_limits.h"
#include "app/server/responses.h"

#include <fmt/core.h>

#include <set>
#include <utility>

namespace parlor::server {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Routing = httplib::Server::HandlerResponse;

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

void send(httplib::Response& response, const std::string& json) {
    response.set_content(json, "application/json");
}

void send(httplib::Response& response, const ApiError& error) {
    response.status = error.status;
    if (error.code == "queue_full")
        response.set_header("Retry-After", "1");
    send(response, errorBody(error));
}

std::string readBody(const httplib::ContentReader& reader) {
    std::string body;
    bool isTooLarge = false;
    const bool isRead = reader([&](const char* data, std::size_t size) {
        isTooLarge = body.size() + size > limits::bodyBytes;
        body.append(data, isTooLarge ? 0 : size);
        return !isTooLarge;
    });
    if (isTooLarge)
        throw ApiError(413, fmt::format("The body is over the limit of {} MiB.", limits::bodyBytes >> 20),
                       "request_too_large");
    if (!isRead)
        throw ApiError(400, "The body did not arrive whole.");
    return body;
}

/// A job as the thread of its client follows it. The job's work stops when this goes.
class Follower {
public:
    /// `model` is the name for the reply, if not the model's own.
    Follower(std::shared_ptr<Job> job, std::string model) : job_(std::move(job)), model_(std::move(model)) {}
    ~Follower() { job_->abandon(); }
    Follower(const Follower&) = delete;
    Follower& operator=(const Follower&) = delete;

    /// Waits for what the response's status depends on: a whole reply's end, or a stream's start.
    void awaitStatus() {
        const Clock::time_point deadline = Clock::now() + longestSilence;
        while (!news_.ending && !news_.error && !(job_->request.stream && (news_.model || Clock::now() > deadline))) {
            if (Listener::hasClientLeft())
                throw ApiError(400, "The client has left.");
            takeNews();
        }
        if (news_.error)
            throw ApiError(*news_.error);
    }

    std::string wholeReply() {
        return ReplyWriter(job_->request, news_.model.value_or("")).whole(news_.piece, news_.ending.value_or(Ending()));
    }

    /// Returns false if the client has left.
    bool stream(httplib::DataSink& sink) {
        std::optional<ReplyWriter> writer;
        for (Clock::time_point keepAliveDue;; takeNews()) {
            std::string events;
            if (news_.model && !writer)
                events += writer.emplace(job_->request, *news_.model).openingEvents();
            if (writer)
                events += writer->events(std::exchange(news_.piece, {}));
            if (writer && news_.ending)
                events += writer->closingEvents(*news_.ending);
            if (news_.error)
                events += errorEvent(*news_.error);
            if (events.empty() && Clock::now() >= keepAliveDue)
                events = keepAliveEvent;

            if (events.empty() ? !sink.is_writable() : !sink.write(events.data(), events.size()))
                return false;
            if (news_.ending || news_.error) {
                sink.done();
                return true;
            }
            keepAliveDue = events.empty() ? keepAliveDue : Clock::now() + betweenKeepAlives;
        }
    }

private:
    void takeNews() {
        Job::News later = job_->take(betweenLooksAtClient);
        news_.piece.append(later.piece);
        later.piece = std::move(news_.piece);
        news_ = std::move(later);
        if (news_.model && !model_.empty())
            news_.model = model_;
    }

    std::shared_ptr<Job> job_;
    std::string model_;
    Job::News news_;
};

} // namespace

class Server::Routes {
public:
    Routes(Access access, JobQueue& queue) : access_(std::move(access)), queue_(queue) {
        listener_.set_pre_routing_handler(
            [this](const auto& request, auto& response) { return admit(request, response); });
        for (const auto& [path, endpoint] :
             {std::pair(chatPath, Endpoint::Chat), {completionsPath, Endpoint::Completions}})
            listener_.Post(path, [this, endpoint](const httplib::Request&, httplib::Response& response,
                                                  const httplib::ContentReader& reader) {
                Request request = parseRequest(endpoint, readBody(reader));
                complete(std::move(request), response);
            });
        listener_.set_exception_handler([](const auto&, httplib::Response& response, const std::exception_ptr& thrown) {
            try {
                std::rethrow_exception(thrown);
            } catch (const ApiError& error) {
                send(response, error);
            } catch (const std::exception& error) {
                send(response, ApiError(500, error.what()));
            }
        });
        listener_.set_error_handler(httplib::Server::HandlerWithResponse([](const auto&, httplib::Response& response) {
            if (response.body.empty())
                send(response,
                     ApiError(response.status, "The request is not valid HTTP, or its headers are too long."));
            return Routing::Handled;
        }));
    }

    int open() { return listener_.open(access_.address, access_.port); }

private:
    /// Comes before a body is read, and answers whatever needs none.
    Routing admit(const httplib::Request& request, httplib::Response& response) {
        if (request.has_header("Host"))
            checkHost(access_, request.get_header_value("Host"), request.local_addr);
        if (request.has_header("Origin")) {
            checkOrigin(access_, request.get_header_value("Origin"));
            response.set_header("Access-Control-Allow-Origin", request.get_header_value("Origin"));
            response.set_header("Vary", "Origin");
        }
        // A browser asks first, and without the key.
        if (request.method == "OPTIONS") {
            response.status = 204;
            response.set_header("Access-Control-Allow-Methods", "GET, POST");
            response.set_header("Access-Control-Allow-Headers",
                                request.get_header_value("Access-Control-Request-Headers"));
            return Routing::Handled;
        }
        checkKey(access_, request.get_header_value("Authorization"));

        const bool asksForModels =
            request.path == modelsPath || request.path.starts_with(std::string(modelsPath) + "/");
        if (!asksForModels && request.path != chatPath && request.path != completionsPath)
            throw ApiError(404,
                           fmt::format("There is no {}. Parlor serves {}, {} and {}.", request.path, modelsPath,
                                       chatPath, completionsPath),
                           "unknown_url");
        if (const char* method = asksForModels ? "GET" : "POST"; request.method != method) {
            response.set_header("Allow", method);
            throw ApiError(405, fmt::format("{} takes {}.", request.path, method), "method_not_allowed");
        }
        if (!asksForModels)
            return Routing::Unhandled;
        describeModels(request.path.substr(std::min(request.path.size(), modelsPath.size() + 1)), response);
        return Routing::Handled;
    }

    /// All of them, without a name.
    void describeModels(const std::string& name, httplib::Response& response) {
        if (!name.empty()) {
            const auto model = modelCalled(name);
            if (!model || !model->mayRun)
                throw modelNotFound(name, {});
            send(response, modelBody(model->name));
            return;
        }
        const std::string loaded = queue_.loadedModel();
        std::vector<std::string> names;
        if (!loaded.empty())
            names.push_back(loaded);
        for (const LibraryModel& model : library())
            if (model.mayRun && std::ranges::count(names, model.name) == 0)
                names.push_back(model.name);
        send(response, modelListBody(names));
    }

    void complete(Request request, httplib::Response& response) {
        const bool isStream = request.stream;
        // The loaded model also answers to a name that is like none, as many clients can send only OpenAI's.
        const LibraryModel model = modelCalled(request.model).value_or(LibraryModel());
        const auto job = std::make_shared<Job>(std::move(request), model.path);
        const auto follower = std::make_shared<Follower>(job, model.path.empty() ? "" : model.name);
        queue_.push(job);
        follower->awaitStatus();
        if (!isStream) {
            send(response, follower->wholeReply());
            return;
        }
        response.set_header("Cache-Control", "no-cache");
        response.set_chunked_content_provider(
            "text/event-stream", [follower](std::size_t, httplib::DataSink& sink) { return follower->stream(sink); });
    }

    /// See findModel().
    std::optional<LibraryModel> modelCalled(const std::string& name) {
        const std::string loaded = queue_.loadedModel();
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
    JobQueue& queue_;
    std::mutex libraryMutex_;
    std::vector<LibraryModel> library_;
    Clock::time_point libraryExpiry_;
    std::set<std::size_t> soughtNames_; ///< The hashes of those that have had a search of their own.
    Listener listener_{threads};        ///< Last, so that its threads end first.
};

Server::Server(const Access& access, JobQueue& queue) {
    checkAccess(access);
    routes_ = std::make_unique<Routes>(access, queue);
    const bool isIpv6 = access.address.find(':') != std::string::npos;
    url_ = fmt::format("http://{}:{}/v1", isIpv6 ? "[" + access.address + "]" : access.address, routes_->open());
}

Server::~Server() = default;

} // namespace parlor::server
