#include "app/tools/mcp/server.h"

#include "app/tools/mcp/call_headers.h"
#include "app/tools/mcp/connection.h"
#include "app/tools/mcp/results.h"
#include "app/tools/mcp/support.h"

#include <QRegularExpression>

namespace parlor::app::mcp {
namespace {

constexpr qsizetype mostTools = 1000;
constexpr int mostPages = 200;
constexpr qsizetype mostLogBytes = 8192;

/// Only to check them and to find headers, so a number that is too long for the parser may be cut.
Json parseArguments(const QByteArray& arguments) {
    static const QRegularExpression longNumber(R"((\d{300})\d+)");
    const QByteArray cut = QString::fromLatin1(arguments).replace(longNumber, "\\1").toLatin1();
    if (!arguments.startsWith('{'))
        refuse(Text::tr("The arguments must be a JSON object."));
    return parseJson(Text::tr("The text of the arguments"), cut);
}

} // namespace

Server::Server(Entry entry, Host host) : entry_(std::move(entry)), host_(std::move(host)) {
    if (!entry_.problem.isEmpty())
        settle(State::Failed, entry_.problem);
}

void Server::retire() {
    stop();
    host_ = {nullptr, [] {}, [](Server&) {}};
}

void Server::stop() {
    ++stops_;
    rest_ = {};
    disconnect();
    if (entry_.problem.isEmpty())
        settle(State::Stopped);
}

ServerStatus Server::status() const {
    return {entry_.name, entry_.launch(), state_, problem_, tools, QString::fromUtf8(log_)};
}

bool Server::offers(const Tool& tool) const {
    return std::ranges::any_of(tools, [&](const Tool& own) {
        return own.ownName == tool.ownName && own.description == tool.description && own.schema == tool.schema &&
               (tool.fingerprint.isEmpty() || own.fingerprint == tool.fingerprint);
    });
}

QCoro::Task<QString> Server::prepare(bool asksAnew, std::stop_token stop) {
    const auto self = shared_from_this();
    // Many servers answer nothing while a tool runs.
    const bool isCurrent = state_ == State::Running && !isRefreshing_ && !hasNewTools_ &&
                           (connection_->isBusy() || (!asksAnew && !listExpiry_.hasExpired()));
    if (!isCurrent && entry_.problem.isEmpty() && rest_.hasExpired() && !stop.stop_requested()) {
        Bell bell;
        waiters_.push_back(&bell);
        if (!std::exchange(isRefreshing_, true))
            refresh();
        // The refresh has limits of its own.
        if (isRefreshing_)
            co_await bell.wait(std::chrono::hours(24), stop);
        std::erase(waiters_, &bell);
    }
    if (state_ == State::Running)
        co_return QString();
    co_return state_ == State::Failed ? problem_ : Text::tr("It was stopped.");
}

QCoro::Task<> Server::refresh() {
    const auto self = shared_from_this();
    const int stops = stops_;
    // One that was running may have hung or lost its session since, so it gets a new start. One that ends at the probe
    // for the 2026 revision gets another without it.
    enum class Way { AsItIs, Probing, Handshake };
    for (Way way = state_ == State::Running ? Way::AsItIs : Way::Probing;;) {
        bool hasStarted = false;
        try {
            if (way != Way::AsItIs)
                co_await connect(way == Way::Probing);
            hasStarted = true;
            if (stops == stops_)
                co_await list();
            if (stops == stops_)
                settle(State::Running);
            co_return;
        } catch (const std::exception& error) {
            if (stops != stops_)
                co_return;
            const bool endedAtProbe = way == Way::Probing && !hasStarted && connection_ && connection_->isClosed();
            disconnect();
            if (way != Way::AsItIs && !endedAtProbe) {
                if (dynamic_cast<const TimedOut*>(&error) != nullptr)
                    rest_.setRemainingTime(patience.start);
                co_return settle(State::Failed, QString::fromUtf8(error.what()));
            }
            way = endedAtProbe ? Way::Handshake : Way::Probing;
        }
    }
}

QCoro::Task<> Server::connect(bool probes) {
    disconnect();
    state_ = State::Starting;
    problem_.clear();
    host_.changed();
    Connection::Observer observer{[this](const QByteArray& text) { log(text); }, [this] { hasNewTools_ = true; },
                                  [this](const QString& cause) {
                                      if (!isRefreshing_)
                                          settle(State::Failed, cause);
                                  }};
    connection_ = std::make_shared<Connection>(entry_, std::move(observer), host_.owner);
    co_await connection_->open(probes, patience.start);
}

QCoro::Task<> Server::list() {
    const std::shared_ptr<Connection> connection = connection_;
    const QDeadlineTimer end(patience.list);
    const bool isHttp = entry_.command.isEmpty();
    // In the earlier revisions, a process says when its tools change. Over HTTP, that may be missed.
    double lifeMs = isHttp && !connection->isModern() ? 0 : 1e9;
    hasNewTools_ = false;
    QList<Tool> listed;
    qsizetype bytes = 0;
    QString cursor;
    for (int pages = 0; pages == 0 || !cursor.isEmpty(); ++pages) {
        if (pages == mostPages)
            refuse(Text::tr("Its list of tools has more than %L1 pages.").arg(mostPages));
        Request request{.method = "tools/list", .patience = patience.list};
        if (end.hasExpired())
            refuse(Text::tr("Its list of tools took more than %L1 s.").arg(patience.list.count() / 1e3));
        if (pages > 0)
            request.params["cursor"] = cursor.toStdString();
        Json page;
        try {
            page = co_await connection->ask(std::move(request));
        } catch (const Refused&) {
            // Some servers have tools without declaring them, so each is asked.
            if (connection->declaresTools())
                throw;
            break;
        }
        if (!memberOf(page, "tools").is_array())
            refuse(Text::tr("Its answer is not a list of tools."));
        for (const Json& definition : arrayIn(page, "tools")) {
            const std::optional<Tool> tool = toolFrom(definition, isHttp && connection->isModern());
            if (!tool || std::ranges::count(listed, tool->ownName, &Tool::ownName) > 0)
                continue;
            listed << *tool;
            bytes += tool->ownName.size() + tool->description.size() + tool->schema.size();
            if (listed.size() > mostTools)
                refuse(Text::tr("It has more than %L1 tools.").arg(mostTools));
            if (bytes > mostMessageBytes)
                refuse(messageTooLarge());
        }
        if (connection->isModern())
            lifeMs = std::clamp(numberIn(page, "ttlMs"), 0.0, lifeMs);
        cursor = textIn(page, "nextCursor");
    }
    if (connection->isClosed())
        refuse(connection->closedBy());
    listExpiry_.setRemainingTime(static_cast<qint64>(lifeMs));
    if (std::ranges::equal(listed, tools, {}, &Tool::fingerprint, &Tool::fingerprint))
        co_return;
    tools = listed;
    host_.listed(*this);
    host_.changed();
}

std::optional<Tool> Server::toolFrom(const Json& definition, bool checksHeaders) {
    const QString name = textIn(definition, "name");
    const Json& schema = memberOf(definition, "inputSchema");
    try {
        if (name.isEmpty() || (!schema.is_object() && !schema.is_null()))
            refuse(Text::tr("It lacks a name, or its schema is not an object."));
        if (checksHeaders)
            headersOfCall(name, schema, {});
    } catch (const Error& error) {
        log(Text::tr("Parlor has left out the tool \"%1\". %2\n").arg(name.left(100), error.what()).toUtf8());
        return std::nullopt;
    }
    Json identity;
    identity[entry_.fingerprint.toStdString()] = definition;
    return Tool{name,
                entry_.name,
                name,
                textIn(definition, "description"),
                schema.is_object() ? bytesOf(schema) : R"({"type":"object"})",
                hashOf(identity)};
}

QCoro::Task<ToolResult> Server::call(Tool tool, QByteArray arguments, std::stop_token stop,
                                     std::function<void(const ToolProgress&)> onProgress) {
    const auto self = shared_from_this();
    arguments = arguments.trimmed().isEmpty() ? "{}" : arguments.trimmed();
    const Json parsed = parseArguments(arguments);
    const QString problem = co_await prepare(true, stop);
    if (stop.stop_requested())
        throw Cancelled();
    const auto naming = [this](const QString& cause) { return describeFailure(entry_.name, cause); };
    if (!problem.isEmpty())
        refuse(naming(problem));
    if (!offers(tool))
        refuse(
            Text::tr("The tool \"%1\" has changed or gone since it was listed, so it was not called.").arg(tool.name));

    const std::shared_ptr<Connection> connection = connection_;
    Request request{"tools/call", {}, arguments, {}, patience.call, patience.longestCall, stop, std::move(onProgress)};
    request.params["name"] = tool.ownName.toStdString();
    try {
        if (entry_.command.isEmpty() && connection->isModern())
            request.headers = headersOfCall(tool.ownName, parseJson(tool.name, tool.schema), parsed);
        const Json result = co_await connection->ask(std::move(request));
        co_return resultFrom(result);
    } catch (const Cancelled&) {
        throw;
    } catch (const TimedOut& error) {
        // It may be stuck for good, and the next call gets a new one.
        if (!connection->isBusy())
            connection->close(QString::fromUtf8(error.what()));
        refuse(naming(QString::fromUtf8(error.what())));
    } catch (const Error& error) {
        refuse(naming(QString::fromUtf8(error.what())));
    }
}

void Server::settle(State state, const QString& problem) {
    isRefreshing_ = false;
    for (const Bell* waiter : waiters_)
        waiter->ring();
    if (std::exchange(state_, state) != state || problem_ != problem)
        host_.changed();
    problem_ = problem;
}

void Server::disconnect() {
    if (const std::shared_ptr<Connection> connection = std::exchange(connection_, nullptr))
        connection->leave();
}

void Server::log(const QByteArray& text) {
    log_ = (log_ + text.right(mostLogBytes)).right(mostLogBytes);
    host_.changed();
}

} // namespace parlor::app::mcp
