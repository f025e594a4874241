#pragma once

#include "app/tools/server_status.h"

#include <QCoro/QCoroTask>
#include <QObject>
#include <QStringList>

#include <memory>
#include <stop_token>

namespace parlor::app {

/// The MCP servers of an mcp.json, and the user's lasting consents to their tools. It runs on its thread's event loop,
/// and nothing here throws. A stop token may be triggered on any thread. The tasks may outlive it, and then end soon.
class ToolServers : public QObject {
    Q_OBJECT

public:
    struct Listing {
        QList<Tool> tools;
        QStringList problems; ///< One for each server that failed, naming it and the cause.
    };

    /// Reads the files, which need not exist, and starts nothing. Without a `consentFile`, consents end with this
    /// object. With one, both files are Parlor's own, and are closed to other users.
    ToolServers(const QString& configFile, const QString& consentFile);
    /// Ends the servers' processes, and waits for a moment for those that are slow to go.
    ~ToolServers() override;

    /// In the file's order.
    QStringList names() const;
    ServerStatus statusOf(const QString& server) const;
    /// Of either file as a whole. That of one entry is in its status.
    QString problem() const;

    /// Reads the file again. A server whose entry has changed is stopped.
    void reload();
    /// Likewise for a text that stands for the file, which messages call `label`.
    void load(const QString& label, const QByteArray& contents);

    /// Adds the servers of what a README shows, or none of them. Returns a problem, or nothing.
    QString add(const QString& snippet);
    /// A failure shows in problem().
    void remove(const QString& server);
    /// The next list() or call() starts it anew, even if its last start hung.
    void stop(const QString& server);
    /// Stops all, and waits until they have ended in good order, which takes three seconds at most.
    QCoro::Task<> shutDown();

    /// Starts those that are not running. It is cheap when they are, and their lists have not changed. Once stopped, it
    /// returns nothing, while the servers go on starting.
    QCoro::Task<Listing> list(QStringList servers, std::stop_token stop);

    /// Starts the server if need be. Whatever goes wrong is a result with `isError` and the cause. A call is never sent
    /// twice, nor at all if the tool is no longer the one given. It does not check consent: its callers do.
    QCoro::Task<ToolResult> call(Tool tool, QByteArray arguments, std::stop_token stop,
                                 std::function<void(const ToolProgress&)> onProgress = {});

    /// A consent is bound to Tool::fingerprint, and ends for good once the entry or the definition is seen to change.
    bool isAlwaysAllowed(const Tool& tool) const;
    void setAlwaysAllowed(const Tool& tool, bool allowed);
    /// By their own names, whether or not the server has been started.
    QStringList alwaysAllowedOf(const QString& server) const;

    /// Keeps the servers' tools from having the name of one of the caller's own. Those of builtInTools() are kept.
    void reserveName(const QString& name);
    void setPatience(const ServerPatience& patience);

signals:
    /// Of states, lists, logs or consents. What the servers cause comes ten times a second at most.
    void changed();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace parlor::app
