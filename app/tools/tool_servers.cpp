#include "app/tools/tool_servers.h"

#include "app/storage/paths.h"
#include "app/tools/built_in.h"
#include "app/tools/consents.h"
#include "app/tools/mcp/bell.h"
#include "app/tools/mcp/config_file.h"
#include "app/tools/mcp/server.h"
#include "app/tools/mcp/support.h"
#include "app/tools/tool_names.h"
#include "engine/base/system/replace_file.h"

#include <QPointer>
#include <QTimer>

namespace parlor::app {
namespace {

using SharedServer = std::shared_ptr<mcp::Server>;

QString noSuchServer(const QString& name) {
    return mcp::Text::tr("There is no server named \"%1\".").arg(name);
}

} // namespace

struct ToolServers::State {
    State(QString config, const QString& consentFile) : configFile(std::move(config)), consents(consentFile) {}

    SharedServer find(const QString& name) const {
        const auto found = std::ranges::find(servers, name, [](const auto& server) { return server->entry().name; });
        return found == servers.end() ? nullptr : *found;
    }

    void noteChange() {
        if (!throttle.isActive())
            throttle.start(std::chrono::milliseconds(100));
    }

    void renameTools() const {
        std::vector<Tool*> tools;
        for (const SharedServer& server : servers)
            for (Tool& tool : server->tools)
                tools.push_back(&tool);
        nameTools(tools, reservedNames);
    }

    SharedServer serverFor(const mcp::Entry& entry) {
        if (SharedServer known = find(entry.name); known && known->entry().fingerprint == entry.fingerprint)
            return known;
        const auto listed = [this](mcp::Server& server) {
            consents.endChanged(server.tools);
            renameTools();
        };
        auto server =
            std::make_shared<mcp::Server>(entry, mcp::Server::Host{&transports, [this] { noteChange(); }, listed});
        server->patience = patience;
        return server;
    }

    void read(const std::function<QList<mcp::Entry>()>& entries) {
        std::vector<SharedServer> kept;
        try {
            QMap<QString, QByteArray> fingerprints;
            for (const mcp::Entry& entry : entries()) {
                kept.push_back(serverFor(entry));
                fingerprints[entry.name] = entry.fingerprint;
            }
            consents.keepOnly(fingerprints);
            problem.clear();
        } catch (const Error& error) {
            // A slip in the file ends no consent, since no entry has been seen to change.
            problem = QString::fromUtf8(error.what());
        }
        for (const SharedServer& server : std::exchange(servers, kept))
            if (std::ranges::count(kept, server) == 0)
                server->retire();
        renameTools();
    }

    QString configFile;
    Consents consents;
    QString problem;
    ServerPatience patience;
    QSet<QString> reservedNames;
    QTimer throttle;
    QObject transports; ///< Their parent, since one may still be taking leave when its server has gone.
    std::vector<SharedServer> servers;
};

ToolServers::ToolServers(const QString& configFile, const QString& consentFile)
    : state_(std::make_unique<State>(configFile, consentFile)) {
    state_->throttle.setSingleShot(true);
    connect(&state_->throttle, &QTimer::timeout, this, &ToolServers::changed);
    for (const Tool& tool : builtInTools())
        state_->reservedNames << tool.name;
    if (!consentFile.isEmpty())
        for (const QString& file : {configFile, consentFile})
            keepPrivate(pathOf(file));
    reload();
}

ToolServers::~ToolServers() {
    for (const SharedServer& server : state_->servers)
        server->retire();
}

QStringList ToolServers::names() const {
    QStringList names;
    for (const SharedServer& server : state_->servers)
        names << server->entry().name;
    return names;
}

ServerStatus ToolServers::statusOf(const QString& server) const {
    const SharedServer found = state_->find(server);
    return found ? found->status() : ServerStatus{server, {}, ServerStatus::State::Failed, noSuchServer(server)};
}

QString ToolServers::problem() const {
    return state_->problem.isEmpty() ? state_->consents.problem() : state_->problem;
}

void ToolServers::reload() {
    state_->read([&path = state_->configFile] { return mcp::entriesOf(path, mcp::contentsOf(path)); });
    emit changed();
}

void ToolServers::load(const QString& label, const QByteArray& contents) {
    state_->read([&] { return mcp::entriesOf(label, contents); });
    emit changed();
}

QString ToolServers::add(const QString& snippet) {
    try {
        mcp::addServers(state_->configFile, snippet);
    } catch (const Error& error) {
        return QString::fromUtf8(error.what());
    }
    reload();
    return {};
}

void ToolServers::remove(const QString& server) {
    try {
        mcp::removeServer(state_->configFile, server);
    } catch (const Error& error) {
        state_->problem = QString::fromUtf8(error.what());
        emit changed();
        return;
    }
    reload();
}

void ToolServers::stop(const QString& server) {
    if (const SharedServer found = state_->find(server))
        found->stop();
}

QCoro::Task<> ToolServers::shutDown() {
    for (const SharedServer& server : state_->servers)
        server->stop();
    const QPointer<QObject> transports(&state_->transports);
    const QDeadlineTimer end(std::chrono::seconds(3));
    mcp::Bell pause;
    while (transports && !transports->children().isEmpty() && !end.hasExpired())
        co_await pause.wait(std::chrono::milliseconds(10));
}

QCoro::Task<ToolServers::Listing> ToolServers::list(QStringList servers, std::stop_token stop) {
    servers.removeDuplicates();
    Listing listing;
    // They all start before any is awaited.
    std::vector<SharedServer> found;
    std::vector<QCoro::Task<QString>> preparations;
    for (const QString& name : std::as_const(servers)) {
        if (const SharedServer server = state_->find(name)) {
            found.push_back(server);
            preparations.push_back(server->prepare(false, stop));
        } else {
            listing.problems << noSuchServer(name);
        }
    }
    std::vector<SharedServer> running;
    for (std::size_t index = 0; index < found.size(); ++index) {
        const QString problem = co_await std::move(preparations[index]);
        if (problem.isEmpty())
            running.push_back(found[index]);
        else
            listing.problems << mcp::describeFailure(found[index]->entry().name, problem);
    }
    // Only now are the names final.
    for (const SharedServer& server : running)
        listing.tools << server->tools;
    co_return stop.stop_requested() ? Listing() : listing;
}

QCoro::Task<ToolResult> ToolServers::call(Tool tool, QByteArray arguments, std::stop_token stop,
                                          std::function<void(const ToolProgress&)> onProgress) {
    ToolResult result{noSuchServer(tool.server), {}, true};
    try {
        if (const SharedServer server = state_->find(tool.server))
            result = co_await server->call(tool, arguments, stop, onProgress);
    } catch (const Cancelled&) {
        result.text = mcp::Text::tr("The call was stopped.");
    } catch (const std::exception& error) {
        result.text = QString::fromUtf8(error.what());
    }
    co_return result;
}

bool ToolServers::isAlwaysAllowed(const Tool& tool) const {
    const SharedServer server = state_->find(tool.server);
    return server && (server->tools.isEmpty() || server->offers(tool)) && state_->consents.has(tool);
}

void ToolServers::setAlwaysAllowed(const Tool& tool, bool allowed) {
    const SharedServer server = state_->find(tool.server);
    // The tool may have changed while the user was being asked.
    if (allowed && server && server->offers(tool))
        state_->consents.give(tool, server->entry().fingerprint);
    else if (!allowed)
        state_->consents.withdraw(tool);
    emit changed();
}

QStringList ToolServers::alwaysAllowedOf(const QString& server) const {
    return state_->consents.toolsOf(server);
}

void ToolServers::reserveName(const QString& name) {
    state_->reservedNames << name;
    state_->renameTools();
}

void ToolServers::setPatience(const ServerPatience& patience) {
    state_->patience = patience;
    for (const SharedServer& server : state_->servers)
        server->patience = patience;
}

} // namespace parlor::app

#include "moc_tool_servers.cpp" // NOLINT(bugprone-suspicious-include)
