#include "app/cli/tool_session.h"

#include "app/cli/files.h"
#include "app/cli/interruption.h"
#include "app/tools/built_in.h"
#include "engine/base/fail.h"

#include <QEventLoop>
#include <QTimer>

#include <iostream>

namespace parlor::cli {

std::string harmless(const QString& text, bool keepsLines) {
    return app::withVisibleControls(text, keepsLines).toStdString();
}

ToolSession::ToolSession(const std::string& file) {
    if (!file.empty())
        servers_.load(QString::fromStdString(label(file)), QByteArray::fromStdString(readText(file)));
    if (!servers_.problem().isEmpty())
        throw Error(harmless(servers_.problem()));
}

ToolSession::~ToolSession() {
    QCoro::waitFor(servers_.shutDown());
}

app::ToolServers::Listing ToolSession::list() {
    const Interruption interruption;
    // No event loop runs while the model writes, so a server may have ended or changed unseen.
    QCoreApplication::processEvents();
    app::ToolServers::Listing listing = QCoro::waitFor(servers_.list(servers_.names(), interruption.token()));
    if (interruption.token().stop_requested())
        throw Cancelled();
    showLogsOfFailures();
    return listing;
}

app::ToolResult ToolSession::call(const app::Tool& tool, const std::string& arguments, const std::stop_token& stop) {
    if (tool.server.isEmpty())
        return app::runBuiltIn(tool.name, QByteArray::fromStdString(arguments));
    std::string shown;
    const auto show = [&shown](const app::ToolProgress& progress) {
        const std::string share = progress.fraction < 0 ? "" : fmt::format("{:3.0f}% ", 100 * progress.fraction);
        if (const std::string line = share + harmless(progress.message); std::exchange(shown, line) != line)
            std::cerr << "  " << line << '\n';
    };
    app::ToolResult result = QCoro::waitFor(servers_.call(tool, QByteArray::fromStdString(arguments), stop, show));
    // The cancellation goes out only while an event loop runs.
    if (stop.stop_requested()) {
        QEventLoop loop;
        QTimer::singleShot(std::chrono::milliseconds(300), &loop, &QEventLoop::quit);
        loop.exec();
    }
    showLogsOfFailures();
    return result;
}

void ToolSession::showLogsOfFailures() {
    for (const QString& name : servers_.names()) {
        const app::ServerStatus status = servers_.statusOf(name);
        const QString last = status.log.trimmed().section(u'\n', -1).right(300);
        if (status.state == app::ServerStatus::State::Failed && std::exchange(shownLogs_[name], last) != last)
            std::cerr << fmt::format("The log of {} ends: {}\n", harmless(name), harmless(last));
    }
}

std::string mentionOf(const app::PictureFile& picture) {
    return fmt::format("[A picture of {} by {} pixels]", picture.size().width(), picture.size().height());
}

} // namespace parlor::cli
