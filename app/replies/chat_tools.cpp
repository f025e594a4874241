#include "app/replies/chat_tools.h"

#include "app/search/indexer.h"
#include "app/storage/json_text.h"
#include "app/tools/built_in.h"

#include <QCoro/QCoroFuture>
#include <QtConcurrent/QtConcurrentRun>

namespace parlor::app {

ChatTools::ChatTools(ToolServers& servers, Indexer& indexer) : servers_(servers), indexer_(indexer) {
    servers.reserveName(projectSearch);
}

QList<Tool> ChatTools::builtIn() {
    return builtInTools() << Tool{.name = projectSearch,
                                  .server = {},
                                  .ownName = projectSearch,
                                  .description =
                                      "Searches the user's documents, and returns the passages that match best.",
                                  .schema = R"({"type":"object","properties":{"query":{"type":"string",)"
                                            R"("description":"A question, or a few words."}},"required":["query"]})"};
}

QStringList ChatTools::serversAmong(const QStringList& keys) const {
    QStringList names = servers_.names();
    names.removeIf([&](const QString& name) { return !keys.contains(keyOf(name)); });
    return names;
}

QList<Tool> ChatTools::builtInAmong(const QStringList& keys) {
    QList<Tool> tools = builtIn();
    tools.removeIf([&](const Tool& tool) { return !keys.contains(tool.name); });
    return tools;
}

QCoro::Task<ToolServers::Listing> ChatTools::list(QStringList keys, std::stop_token stop) {
    QStringList missing;
    for (const QString& key : std::as_const(keys))
        if (key.startsWith(keyOf({})) && serversAmong({key}).isEmpty() && !servers_.problem().isEmpty())
            missing = {servers_.problem()};
    QCoro::Task<ToolServers::Listing> listing = servers_.list(serversAmong(keys), std::move(stop));
    ToolServers::Listing listed = co_await listing;
    listed.problems << missing;
    listed.tools << builtInAmong(keys);
    co_return listed;
}

QList<Tool> ChatTools::known(const QStringList& keys) const {
    QList<Tool> tools = builtInAmong(keys);
    for (const QString& server : serversAmong(keys))
        tools << servers_.statusOf(server).tools;
    return tools;
}

bool ChatTools::areKnown(const QStringList& keys) const {
    return std::ranges::all_of(serversAmong(keys), [this](const QString& server) {
        const ServerStatus status = servers_.statusOf(server);
        return !status.tools.isEmpty() || status.state == ServerStatus::State::Running ||
               status.state == ServerStatus::State::Failed;
    });
}

bool ChatTools::isStarting(const QStringList& keys) const {
    return std::ranges::any_of(serversAmong(keys), [this](const QString& server) {
        return servers_.statusOf(server).state == ServerStatus::State::Starting;
    });
}

QCoro::Task<ToolResult> ChatTools::run(Tool tool, QString arguments, SearchRequest search,
                                       std::function<void(const ToolProgress&)> onProgress) {
    if (!tool.server.isEmpty()) {
        QCoro::Task<ToolResult> call = servers_.call(tool, arguments.toUtf8(), search.stop, std::move(onProgress));
        co_return co_await call;
    }
    if (tool.name != projectSearch) {
        const QFuture<ToolResult> running = QtConcurrent::run(runBuiltIn, tool.name, arguments.toUtf8());
        co_return co_await running;
    }

    ToolResult result{.text = "This chat has no documents to search.", .isError = true};
    if (search.project.sources.isEmpty())
        co_return result;
    // The passages leave room for their file names, and a large context does not make each search slow.
    search.tokens = std::min(search.tokens * 3 / 4, 1536);
    search.question = objectFrom(arguments).value("query").toString();
    const QFuture<SearchResult> searching = indexer_.search(std::move(search));
    const SearchResult found = co_await searching;
    result.isError = !found.error.isEmpty();
    result.text = result.isError             ? found.error
                  : found.excerpts.isEmpty() ? (found.notices + QStringList("No passage matches.")).join(u'\n')
                                             : promptText(found.excerpts, found.notices.join(u'\n'));
    co_return result;
}

} // namespace parlor::app
