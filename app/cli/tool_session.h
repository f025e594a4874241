#pragma once

#include "app/cli/library_application.h"
#include "app/tools/tool_servers.h"

namespace parlor::cli {

/// Text from a server or a model, with escapes for the characters that could steer a terminal or hide text. Line breaks
/// and tabs stay if it `keepsLines`.
std::string harmless(const QString& text, bool keepsLines = false);

/// The servers of one mcp.json, for the length of a command, which waits for them.
class ToolSession {
public:
    /// An empty name stands for no servers. Throws an Error that names the file.
    explicit ToolSession(const std::string& file);
    ~ToolSession();
    ToolSession(const ToolSession&) = delete;
    ToolSession& operator=(const ToolSession&) = delete;

    app::ToolServers& servers() { return servers_; }

    /// Of all the servers. Throws Cancelled after Ctrl+C.
    app::ToolServers::Listing list();
    /// A built-in too. Progress goes to standard error.
    app::ToolResult call(const app::Tool& tool, const std::string& arguments, const std::stop_token& stop);

private:
    void showLogsOfFailures();

    LibraryApplication application_;
    app::ToolServers servers_{{}, {}};
    QHash<QString, QString> shownLogs_;
};

/// A line that stands for a picture.
std::string mentionOf(const app::PictureFile& picture);

} // namespace parlor::cli
