#include "app/tools/mcp/connection.h"

#include "app/tools/mcp/support.h"

#include <QDeadlineTimer>
#include <QScopeGuard>

namespace parlor::app::mcp {
namespace {

using std::chrono::milliseconds;

constexpr auto modernRevision = "2026-07-28";
constexpr std::array handshakeRevisions{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};
/// Some servers of the earlier revisions never answer a method that they do not know.
constexpr milliseconds probePatience(3000);

constexpr int methodNotFound = -32601;

Json clientInfo() {
    Json info;
    info["name"] = "Parlor";
    info["version"] = PARLOR_VERSION;
    return info;
}

Outgoing notification(const char* method, Json params) {
    Json message;
    message["jsonrpc"] = "2.0";
    message["method"] = method;
    message["params"] = std::move(params);
    return {bytesOf(message), method};
}

QStringList revisionsIn(const Json& object, const char* key) {
    QStringList revisions;
    for (const Json& revision : arrayIn(object, key))
        if (revision.is_string())
            revisions << QString::fromStdString(revision.get<std::string>());
    return revisions;
}

[[noreturn]] void refuseRevisions(const QStringList& revisions) {
    refuse(Text::tr("It speaks the revision %1 of MCP, which Parlor does not.").arg(revisions.join(", ").left(100)));
}

QString describeRefusal(const Json& error) {
    return Text::tr("It answered with the error %1: %2")
        .arg(numberIn(error, "code"), 0, 'f', 0)
        .arg(textIn(error, "message").left(2000));
}

milliseconds timeLeft(const QDeadlineTimer& deadline) {
    return milliseconds(deadline.remainingTime());
}

} // namespace

Refused::Refused(const Json& error)
    : Error(describeRefusal(error).toStdString()), revisions(revisionsIn(memberOf(error, "data"), "supported")) {}

Connection::Connection(const Entry& entry, Observer observer, QObject* owner) : observer_(std::move(observer)) {
    transport_ = (entry.command.isEmpty() ? openHttp : openStdio)(entry, *this, owner);
}

QCoro::Task<> Connection::open(bool probes, milliseconds patience) {
    const auto self = shared_from_this();
    bool wasSilent = false;
    if (probes) {
        try {
            if (co_await discover(std::min(probePatience, patience)))
                co_return;
        } catch (const TimedOut&) {
            wasSilent = true;
        }
    }
    std::exception_ptr refusal;
    try {
        co_await initialize(patience);
        co_return;
    } catch (const Refused& error) {
        if (!wasSilent && !error.revisions.isEmpty())
            refuseRevisions(error.revisions);
        refusal = std::current_exception();
    }
    // It may only have been slow to start, and keep to the revision of the probe.
    if (wasSilent) {
        if (co_await discover(patience))
            co_return;
    }
    std::rethrow_exception(refusal);
}

/// Any failure but silence is taken for a sign of an earlier revision, whose handshake then names a lasting cause.
QCoro::Task<bool> Connection::discover(milliseconds patience) {
    Request request{.method = "server/discover", .patience = patience};
    isModern_ = true;
    Json result;
    try {
        result = co_await ask(std::move(request));
    } catch (const TimedOut&) {
        throw;
    } catch (const Error&) {
        co_return false;
    }
    if (!revisionsIn(result, "supportedVersions").contains(modernRevision))
        co_return false;
    const Json& tools = memberOf(memberOf(result, "capabilities"), "tools");
    declaresTools_ = tools.is_object();
    if (isTrueIn(tools, "listChanged")) {
        Request listen{.method = "subscriptions/listen"};
        listen.params["notifications"]["toolsListChanged"] = true;
        send(std::move(listen));
    }
    co_return true;
}

QCoro::Task<> Connection::initialize(milliseconds patience) {
    Request request{.method = "initialize", .patience = patience};
    request.params["protocolVersion"] = handshakeRevisions.front();
    request.params["capabilities"] = Json::object();
    request.params["clientInfo"] = clientInfo();
    isModern_ = false;
    const Json result = co_await ask(std::move(request));
    const QString revision = textIn(result, "protocolVersion");
    if (std::ranges::none_of(handshakeRevisions, [&](const char* known) { return revision == known; }))
        refuseRevisions({u'"' + revision + u'"'});
    declaresTools_ = memberOf(memberOf(result, "capabilities"), "tools").is_object();
    if (isClosed())
        refuse(closedBy_);
    transport_->beginSession(revision.toUtf8(), notification("notifications/initialized", Json::object()));
}

QCoro::Task<Json> Connection::ask(Request request) {
    const auto self = shared_from_this();
    if (request.stop.stop_requested())
        throw Cancelled();
    if (isClosed())
        refuse(closedBy_);
    Pending& pending = pending_[lastId_ + 1];
    const int id = send(request);
    const auto forget = qScopeGuard([this, id] { pending_.erase(id); });

    const QDeadlineTimer end(std::max(request.patience, request.longest), Qt::PreciseTimer);
    QDeadlineTimer silence(request.patience, Qt::PreciseTimer);
    while (!pending.isOver() && !request.stop.stop_requested() && !std::min(end, silence).hasExpired()) {
        if (!pending.progress)
            co_await pending.bell.wait(timeLeft(std::min(end, silence)), request.stop);
        if (const std::optional<ToolProgress> progress = std::exchange(pending.progress, {})) {
            silence.setRemainingTime(request.patience, Qt::PreciseTimer);
            if (request.onProgress && !request.stop.stop_requested())
                request.onProgress(*progress);
        }
    }

    if (!pending.isOver()) {
        const QString clue = isClosed() ? QString() : transport_->clue();
        cancel(id, request.method);
        if (request.stop.stop_requested())
            throw Cancelled();
        const QString cause = silence.hasExpired()
                                  ? Text::tr("It did not answer within %L1 s.").arg(request.patience.count() / 1e3)
                                  : Text::tr("It had not finished after %L1 s.").arg(request.longest.count() / 1e3);
        throw TimedOut((cause + u' ' + clue).trimmed().toStdString());
    }
    // Or a stream that the server keeps open would stay for good.
    if (!isClosed())
        transport_->abandon(id);
    if (!pending.failure.isEmpty())
        refuse(pending.failure);
    if (const Json& error = memberOf(pending.answer, "error"); !error.is_null())
        throw Refused(error);
    if (!memberOf(pending.answer, "result").is_object())
        refuse(Text::tr("Its answer has no result."));
    co_return std::move(pending.answer["result"]);
}

int Connection::send(Request request) {
    const int id = ++lastId_;
    Headers headers;
    if (request.longest > milliseconds::zero())
        request.params["_meta"]["progressToken"] = id;
    if (isModern_) {
        Json& meta = request.params["_meta"];
        meta["io.modelcontextprotocol/protocolVersion"] = modernRevision;
        meta["io.modelcontextprotocol/clientInfo"] = clientInfo();
        meta["io.modelcontextprotocol/clientCapabilities"] = Json::object();
        headers = request.headers;
        headers["MCP-Protocol-Version"] = modernRevision;
        headers["Mcp-Method"] = request.method;
    }
    QByteArray params = bytesOf(request.params);
    // In valid JSON, a line break can only be white space.
    if (!request.arguments.isEmpty())
        params.insert(1, "\"arguments\":" + request.arguments.replace('\n', ' ').replace('\r', ' ') + ',');
    const QByteArray body = R"({"jsonrpc":"2.0","id":)" + QByteArray::number(id) + R"(,"method":")" + request.method +
                            R"(","params":)" + params + '}';
    if (!isClosed())
        transport_->send({body, request.method, id, headers});
    return id;
}

void Connection::cancel(int id, const QByteArray& method) {
    // Before a handshake, nothing else may be sent.
    if (isClosed() || (transport_->abandon(id) && isModern_) || !method.startsWith("tools/"))
        return;
    Json params;
    params["requestId"] = id;
    transport_->send(notification("notifications/cancelled", std::move(params)));
}

void Connection::close(const QString& cause) {
    if (isClosed())
        return;
    closedBy_ = cause;
    std::exchange(transport_, nullptr)->end();
    for (const auto& request : pending_)
        failRequest(request.first, cause);
    if (observer_.closed)
        observer_.closed(cause);
}

void Connection::leave() {
    observer_ = {};
    close(Text::tr("It was stopped."));
}

Connection::Pending* Connection::pendingFor(double id) {
    const auto found = id > 0 && id <= lastId_ ? pending_.find(static_cast<int>(id)) : pending_.end();
    return found == pending_.end() || found->second.isOver() ? nullptr : &found->second;
}

void Connection::receive(Json message) {
    if (message.is_array()) {
        for (Json& part : message)
            receive(std::move(part));
    } else if (const QString method = textIn(message, "method"); !method.isEmpty()) {
        if (message.contains("id"))
            answerRequest(message);
        else
            heedNotification(method, memberOf(message, "params"));
    } else if (Pending* pending = pendingFor(numberIn(message, "id", textIn(message, "id").toDouble()))) {
        pending->answer = std::move(message);
        pending->bell.ring();
    } else if (message.contains("error") && memberOf(message, "id").is_null()) {
        // It could not read a request, and so cannot say which.
        const QString refusal = describeRefusal(memberOf(message, "error"));
        log(refusal.toUtf8() + '\n');
        if (pending_.size() == 1)
            failRequest(pending_.begin()->first, refusal);
    }
}

/// Parlor declares no capability, so a server has neither the model nor the user at its call.
void Connection::answerRequest(const Json& request) {
    const QString method = textIn(request, "method");
    Json answer;
    answer["jsonrpc"] = "2.0";
    answer["id"] = memberOf(request, "id");
    if (method == "ping") {
        answer["result"] = Json::object();
    } else if (method == "elicitation/create") {
        answer["result"]["action"] = "decline";
    } else {
        answer["error"]["code"] = methodNotFound;
        answer["error"]["message"] = "Parlor does not support this request.";
    }
    if (!isClosed())
        transport_->send({bytesOf(answer), {}});
}

void Connection::heedNotification(const QString& method, const Json& params) {
    if (method == "notifications/tools/list_changed" && observer_.toolsChanged) {
        observer_.toolsChanged();
    } else if (method == "notifications/message") {
        const Json& data = memberOf(params, "data");
        log(textIn(params, "level").toUtf8() + ": " +
            (data.is_string() ? textIn(params, "data").toUtf8() : bytesOf(data)) + '\n');
    } else if (Pending* pending = pendingFor(numberIn(params, "progressToken"));
               pending != nullptr && method == "notifications/progress") {
        const double total = numberIn(params, "total");
        pending->progress = {total > 0 ? std::clamp(numberIn(params, "progress") / total, 0.0, 1.0) : -1,
                             textIn(params, "message").left(500)};
        pending->bell.ring();
    }
}

void Connection::failRequest(int id, const QString& cause) {
    if (Pending* pending = pendingFor(id)) {
        pending->failure = cause;
        pending->bell.ring();
    }
}

void Connection::log(const QByteArray& text) {
    if (observer_.logged)
        observer_.logged(text);
}

} // namespace parlor::app::mcp
