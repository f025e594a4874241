#pragma once

#include "app/tools/tool.h"

#include <chrono>

namespace parlor::app {

struct ServerStatus {
    enum class State { Stopped, Starting, Running, Failed };

    QString name;
    QString launch; ///< The command line, or the URL without secrets.
    State state = State::Stopped;
    QString problem = {};   ///< Why it has failed, in sentences that do not name it.
    QList<Tool> tools = {}; ///< As last listed.
    QString log = {};       ///< The last few KB of standard error and log messages, in memory only.
};

/// How long a server is waited for.
struct ServerPatience {
    std::chrono::milliseconds start = std::chrono::minutes(2); ///< npx and uvx may have to download it first.
    std::chrono::milliseconds list = std::chrono::seconds(20); ///< For all the pages.
    std::chrono::milliseconds call = std::chrono::minutes(1);  ///< Each report of progress starts it anew.
    std::chrono::milliseconds longestCall = std::chrono::minutes(30);
};

} // namespace parlor::app
