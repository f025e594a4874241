#include "app/controllers/tool_settings.h"

namespace parlor::app {

ToolSettings::ToolSettings(const QString& folder)
    : file_(folder + "/mcp.json"), servers_(file_, folder + "/tool-consents.json") {
    connect(&servers_, &ToolServers::changed, this, &ToolSettings::changed);
}

void ToolSettings::start(const QString& server) {
    // One whose start hung is otherwise left to rest.
    servers_.stop(server);
    servers_.list({server}, {});
}

void ToolSettings::withdrawConsent(const QString& server, const QString& tool) {
    servers_.setAlwaysAllowed({.name = {}, .server = server, .ownName = tool, .description = {}, .schema = {}}, false);
}

QVariantList ToolSettings::servers() const {
    using State = ServerStatus::State;
    constexpr qsizetype longestDescription = 600;
    const QStringList states{tr("Stopped"), tr("Starting…"), tr("Running"), tr("Failed")};
    QVariantList rows;
    for (const QString& name : servers_.names()) {
        const ServerStatus status = servers_.statusOf(name);
        QVariantList tools;
        for (const Tool& tool : status.tools)
            tools << QVariantMap{{"name", tool.name},
                                 {"description", tool.description.left(longestDescription).simplified()}};
        rows << QVariantMap{{"name", name},
                            {"launch", withVisibleControls(status.launch, false)},
                            {"state", states[static_cast<int>(status.state)]},
                            {"active", status.state == State::Starting || status.state == State::Running},
                            {"problem", status.problem},
                            {"log", status.log},
                            {"allowed", servers_.alwaysAllowedOf(name)},
                            {"tools", tools}};
    }
    return rows;
}

} // namespace parlor::app
