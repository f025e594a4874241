#include "app/desktop/logging.h"

#include "engine/base/paths.h"
#include "engine/base/system/replace_file.h"

#include <QRegularExpression>
#include <QString>

#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

namespace parlor::app {
namespace {

constexpr std::size_t bytesPerFile = 1 << 20;
constexpr std::size_t olderFiles = 3;

void logQtMessage(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
    // Qt says this of each font that it tries, with the script of the text, which tells of the chat.
    if (message.contains("OpenType support missing"))
        return;
    // Qt quotes a link that it could not open. Where the link ends is unclear, since it may hold spaces and quotes.
    const QRegularExpression fromALinkOn(R"(\b(https?://|mailto:).*)", QRegularExpression::DotMatchesEverythingOption);

    auto level = spdlog::level::err;
    if (type == QtDebugMsg || type == QtInfoMsg)
        level = spdlog::level::info;
    else if (type == QtWarningMsg)
        level = spdlog::level::warn;
    spdlog::log(level, "{}", QString(message).replace(fromALinkOn, "…").toStdString());
}

} // namespace

void startLogging(const QString& folder) {
    const auto terminal = std::make_shared<spdlog::sinks::stderr_color_sink_mt>();
    terminal->set_level(spdlog::level::warn);
    const auto logger = std::make_shared<spdlog::logger>("", terminal);
    try {
        const std::string file = (folder + "/parlor.log").toStdString();
        spdlog::file_event_handlers events;
        events.after_open = [](const std::string& name, std::FILE* /*opened*/) { keepPrivate(pathFromUtf8(name)); };
        logger->sinks().push_back(
            std::make_shared<spdlog::sinks::rotating_file_sink_mt>(file, bytesPerFile, olderFiles, false, events));
    } catch (const spdlog::spdlog_ex& error) {
        logger->warn("There will be no log file: {}", error.what());
    }
    // Lines are few, and the last ones matter most after a crash.
    logger->flush_on(spdlog::level::info);
    spdlog::set_default_logger(logger);
    qInstallMessageHandler(logQtMessage);
    // spdlog's logger is gone by the time that Qt's own statics are destroyed.
    std::atexit([] { qInstallMessageHandler(nullptr); });
    spdlog::info("Parlor {} on Qt {}", PARLOR_VERSION, qVersion());
}

} // namespace parlor::app
