#pragma once

#include "app/cli/arguments.h"
#include "app/cli/tool_session.h"

namespace parlor::cli {

/// The tools of a chat in the terminal: which are offered, whether a call may run, and what the model learns of it.
class ChatTools {
public:
    /// Starts the servers. Throws an Error if they give no tool, or none of a name that is to be allowed.
    explicit ChatTools(const Arguments& arguments);

    /// As they are now, for ToolOptions. A server's failure is noted on standard error.
    std::string definitions();

    /// Shows each call, and runs it with consent. Each has a result, even after the stop.
    std::vector<app::ToolResult> run(const std::vector<ToolCall>& calls, const std::stop_token& stop);

private:
    app::ToolResult runOne(const ToolCall& call, const std::stop_token& stop);
    bool mayRun(const app::Tool& tool, const std::stop_token& stop);

    ToolSession session_;
    QStringList allowed_;
    QList<app::Tool> offered_;
    QStringList shownProblems_;
};

/// The messages that give a model the results of its calls. `roomAfter` says how many tokens of the context such
/// messages would leave, and the results take half of what there is, at most.
std::vector<Message> messagesOfResults(const std::vector<ToolCall>& calls, const std::vector<app::ToolResult>& results,
                                       const ModelInfo& model,
                                       const std::function<int(const std::vector<Message>&)>& roomAfter);

} // namespace parlor::cli
