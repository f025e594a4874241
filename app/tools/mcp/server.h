#pragma once

#include "app/tools/mcp/entry.h"
#include "app/tools/server_status.h"

#include <QCoro/QCoroTask>
#include <QDeadlineTimer>

#include <stop_token>

class QObject;

namespace parlor::app::mcp {

class Bell;
class Connection;

/// One entry's server, from its start to its end and again, with the tools that it last listed.
class Server : public std::enable_shared_from_this<Server> {
public:
    struct Host {
        QObject* owner;                      ///< Of the transports.
        std::function<void()> changed;       ///< It must not call back at once.
        std::function<void(Server&)> listed; ///< Its tools differ from those before.
    };

    Server(Entry entry, Host host);
    /// Stops it for good, and it has no more to do with its host.
    void retire();
    void stop();

    /// Starts it if need be, and brings `tools` up to date. With `asksAnew`, a list is not trusted for being recent.
    /// Returns why it is not running, or nothing.
    QCoro::Task<QString> prepare(bool asksAnew, std::stop_token stop);
    /// Throws an Error with the cause, or Cancelled.
    QCoro::Task<ToolResult> call(Tool tool, QByteArray arguments, std::stop_token stop,
                                 std::function<void(const ToolProgress&)> onProgress);

    const Entry& entry() const { return entry_; }
    ServerStatus status() const;
    /// Whether a tool that was listed earlier is still the same.
    bool offers(const Tool& tool) const;

    QList<Tool> tools; ///< The host gives them their names.
    ServerPatience patience;

private:
    using State = ServerStatus::State;

    QCoro::Task<> refresh();
    QCoro::Task<> connect(bool probes);
    QCoro::Task<> list();
    std::optional<Tool> toolFrom(const Json& definition, bool checksHeaders);
    void settle(State state, const QString& problem = {});
    void disconnect();
    void log(const QByteArray& text);

    Entry entry_;
    Host host_;
    std::shared_ptr<Connection> connection_;
    State state_ = State::Stopped;
    QString problem_;
    QByteArray log_;

    bool isRefreshing_ = false;
    int stops_ = 0; ///< A refresh that sees this change has been overtaken.
    std::vector<Bell*> waiters_;
    bool hasNewTools_ = false;
    QDeadlineTimer listExpiry_;
    QDeadlineTimer rest_; ///< After a start that hung, which would otherwise hold up each round of a reply.
};

} // namespace parlor::app::mcp
