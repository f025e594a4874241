#pragma once

#include "app/search/search_request.h"
#include "app/tools/tool_servers.h"

namespace parlor::app {

class Indexer;

/// The tools that a chat can choose, each by a key: a built-in one by its name, and all of a server's by keyOf().
class ChatTools {
public:
    static constexpr auto projectSearch = "search_project";

    ChatTools(ToolServers& servers, Indexer& indexer);

    static QString keyOf(const QString& server) { return "server/" + server; }
    static QList<Tool> builtIn();

    ToolServers& servers() const { return servers_; }

    /// Starts the servers that are not running. A key that names nothing is a problem only if mcp.json has one.
    QCoro::Task<ToolServers::Listing> list(QStringList keys, std::stop_token stop);
    /// As they were last listed.
    QList<Tool> known(const QStringList& keys) const;
    /// False while a server has yet to list its tools or to fail.
    bool areKnown(const QStringList& keys) const;

    bool isStarting(const QStringList& keys) const;

    bool needsConsent(const Tool& tool) const { return !tool.server.isEmpty() && !servers_.isAlwaysAllowed(tool); }
    /// `search` has all that the project's search needs but its question, and the stop token of any tool.
    QCoro::Task<ToolResult> run(Tool tool, QString arguments, SearchRequest search,
                                std::function<void(const ToolProgress&)> onProgress);

private:
    QStringList serversAmong(const QStringList& keys) const;
    static QList<Tool> builtInAmong(const QStringList& keys);

    ToolServers& servers_;
    Indexer& indexer_;
};

} // namespace parlor::app
