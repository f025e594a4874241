#pragma once

#include "app/tools/tool_servers.h"

#include <QVariant>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// The page of the MCP servers. Only the user's own hand reaches this: nothing in a chat does.
class ToolSettings : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    /// Each has a `name`, `launch`, `state`, `problem` and `log`, says whether it is `active`, has `tools` with a
    /// `name` and a `description`, and names those that are `allowed` for good.
    Q_PROPERTY(QVariantList servers READ servers NOTIFY changed)
    Q_PROPERTY(QString problem READ problem NOTIFY changed)
    Q_PROPERTY(QString file MEMBER file_ CONSTANT)

public:
    /// Takes the folder of mcp.json.
    explicit ToolSettings(const QString& folder);

    /// Returns a problem, or nothing.
    Q_INVOKABLE QString add(const QString& snippet) { return servers_.add(snippet); }
    Q_INVOKABLE void remove(const QString& server) { servers_.remove(server); }
    Q_INVOKABLE void start(const QString& server);
    Q_INVOKABLE void stop(const QString& server) { servers_.stop(server); }
    Q_INVOKABLE void withdrawConsent(const QString& server, const QString& tool);
    Q_INVOKABLE void reload() { servers_.reload(); }

    ToolServers& toolServers() { return servers_; }
    QVariantList servers() const;
    QString problem() const { return servers_.problem(); }

signals:
    void changed();

private:
    QString file_;
    ToolServers servers_;
};

} // namespace parlor::app
