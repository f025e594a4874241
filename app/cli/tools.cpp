#include "app/cli/arguments.h"
#include "app/cli/files.h"
#include "app/cli/interruption.h"
#include "app/cli/tool_session.h"
#include "app/tools/built_in.h"
#include "engine/base/fail.h"

#include <QFileInfo>
#include <QStandardPaths>

#include <nlohmann/json.hpp>

#include <iostream>

namespace parlor::cli {
namespace {

/// The window's, which need not exist.
std::string usualServersFile() {
    LibraryApplication::shareFolders();
    const QString file = QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation) + "/mcp.json";
    return QFileInfo::exists(file) ? file.toStdString() : std::string();
}

void printTools(const QList<app::Tool>& tools, bool asJson) {
    auto json = nlohmann::ordered_json::array();
    for (const app::Tool& tool : tools) {
        if (asJson)
            json.push_back({{"name", tool.name.toStdString()},
                            {"server", tool.server.toStdString()},
                            {"description", tool.description.toStdString()},
                            {"parameters", nlohmann::ordered_json::parse(tool.schema.toStdString())}});
        else
            std::cout << fmt::format("{} ({})\n  {}\n", tool.name.toStdString(), harmless(tool.server),
                                     harmless(tool.description.simplified()));
    }
    if (asJson)
        printJson(json);
}

void callTool(ToolSession& session, const app::Tool& tool, const Arguments& arguments) {
    const Interruption interruption;
    const app::ToolResult result = session.call(tool, arguments.toolCall.back(), interruption.token());
    if (interruption.token().stop_requested() && result.isError)
        throw Cancelled();
    auto pictures = nlohmann::ordered_json::array();
    std::string text = result.text.toStdString();
    for (const app::PictureFile& picture : result.pictures) {
        pictures.push_back(picture.dataUrl().toStdString());
        text += (text.empty() ? "" : "\n") + mentionOf(picture);
    }
    if (arguments.json)
        printJson({{"text", result.text.toStdString()}, {"pictures", pictures}, {"is_error", result.isError}});
    if (result.isError)
        fail("{}: {}", tool.name.toStdString(), harmless(result.text, true));
    if (!arguments.json)
        std::cout << text << '\n';
}

} // namespace

void tools(const Arguments& arguments) {
    const std::string file = arguments.mcpFile.empty() ? usualServersFile() : arguments.mcpFile;
    ToolSession session(file);
    const QString wanted = arguments.toolCall.empty() ? QString() : QString::fromStdString(arguments.toolCall.front());
    for (const app::Tool& tool : app::builtInTools())
        if (tool.name == wanted)
            return callTool(session, tool, arguments);

    const app::ToolServers::Listing listing = session.list();
    for (const QString& problem : listing.problems)
        std::cerr << harmless(problem) << '\n';
    if (!wanted.isEmpty()) {
        const auto found = std::ranges::find(listing.tools, wanted, &app::Tool::name);
        if (found == listing.tools.end())
            fail("No server has a tool named \"{}\". Without --call, this command lists them.", harmless(wanted));
        return callTool(session, *found, arguments);
    }
    printTools(listing.tools, arguments.json);
    if (!listing.problems.isEmpty())
        fail("{}: {} of its {} servers failed.", label(file), listing.problems.size(),
             session.servers().names().size());
    if (session.servers().names().isEmpty())
        std::cerr << "No server is set up. Add one in the window, or give --mcp FILE.\n";
}

} // namespace parlor::cli
