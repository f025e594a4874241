#pragma once

#include "app/tools/mcp/bell.h"
#include "app/tools/mcp/transport.h"
#include "app/tools/tool.h"

#include <QPointer>

namespace parlor::app::mcp {

/// The server has answered with a JSON-RPC error.
class Refused : public Error {
public:
    explicit Refused(const Json& error);

    QStringList revisions; ///< Those that it speaks, if that is its objection.
};

class TimedOut : public Error {
public:
    using Error::Error;
};

struct Request {
    QByteArray method;
    Json params = Json::object();
    QByteArray arguments = {}; ///< Of a call. They are sent as they are, since parsing would round a large number.
    Headers headers = {};      ///< For HTTP, in the 2026 revision.
    std::chrono::milliseconds patience = {};
    std::chrono::milliseconds longest = {}; ///< If set, progress is asked for, and renews the patience up to this.
    std::stop_token stop = {};
    std::function<void(const ToolProgress&)> onProgress = {};
};

/// JSON-RPC with one process or one session of a server, in the revision that it speaks.
class Connection final : public Transport::Listener, public std::enable_shared_from_this<Connection> {
public:
    struct Observer {
        std::function<void(const QByteArray&)> logged;
        std::function<void()> toolsChanged;
        std::function<void(const QString& cause)> closed;
    };

    /// Throws an Error that names a missing command. `owner` is the parent of the transport, which outlives this.
    Connection(const Entry& entry, Observer observer, QObject* owner);
    ~Connection() override { leave(); }

    /// Agrees on a revision. With `probes`, the 2026 one is tried first. Throws an Error with the cause.
    QCoro::Task<> open(bool probes, std::chrono::milliseconds patience);
    /// Returns the result. Throws an Error with the cause, or Cancelled.
    QCoro::Task<Json> ask(Request request);

    void close(const QString& cause) override;
    /// Closes it, and the observer hears no more.
    void leave();

    bool isClosed() const { return transport_.isNull(); }
    const QString& closedBy() const { return closedBy_; }
    bool isBusy() const { return !pending_.empty(); }
    /// Whether it speaks the 2026 revision, which has no handshake.
    bool isModern() const { return isModern_; }
    bool declaresTools() const { return declaresTools_; }

private:
    struct Pending {
        Bell bell;
        Json answer;
        QString failure;
        std::optional<ToolProgress> progress;

        bool isOver() const { return !answer.is_null() || !failure.isEmpty(); }
    };

    QCoro::Task<bool> discover(std::chrono::milliseconds patience);
    QCoro::Task<> initialize(std::chrono::milliseconds patience);
    int send(Request request);
    void cancel(int id, const QByteArray& method);
    Pending* pendingFor(double id);

    void receive(Json message) override;
    void answerRequest(const Json& request);
    void heedNotification(const QString& method, const Json& params);
    void failRequest(int id, const QString& cause) override;
    void log(const QByteArray& text) override;

    Observer observer_;
    QPointer<Transport> transport_;
    QString closedBy_;
    std::map<int, Pending> pending_;
    int lastId_ = 0;
    bool isModern_ = false;
    bool declaresTools_ = true;
};

} // namespace parlor::app::mcp
