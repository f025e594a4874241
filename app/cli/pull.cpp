#include "app/cli/arguments.h"
#include "app/cli/files.h"
#include "app/cli/interruption.h"
#include "app/cli/library.h"
#include "app/cli/library_application.h"
#include "app/library/core/downloader.h"
#include "app/library/core/library_settings.h"
#include "engine/base/fail.h"
#include "engine/base/system/terminal.h"

#include <QElapsedTimer>
#include <QTimer>

#include <nlohmann/json.hpp>

#include <iostream>

namespace parlor::cli {
namespace {

/// One line that rewrites itself for a person, and a line now and then for a log.
class ProgressLine {
public:
    ProgressLine() = default;
    ~ProgressLine() { std::cerr << (rewrites_ && sinceShown_.isValid() ? "\r\033[K" : ""); }
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;

    void show(const app::DownloadProgress& progress) {
        const bool lastCheck = progress.checking && progress.received == progress.total;
        const bool startsToWait = !std::exchange(waits_, !progress.wait.isEmpty()) && waits_;
        const bool isDue = !sinceShown_.isValid() || sinceShown_.hasExpired(rewrites_ ? 200 : 5000);
        if (!isDue && !startsToWait && !(rewrites_ && lastCheck))
            return;
        sinceShown_.start();
        const std::string line =
            fmt::format("{:3.0f}%  {}", 100 * progress.fraction(), progress.describe().toStdString());
        std::cerr << (rewrites_ ? "\r\033[K" + line : line + '\n');
    }

private:
    bool rewrites_ = inputIsTerminal();
    bool waits_ = false;
    QElapsedTimer sinceShown_;
};

app::DownloadResult downloadWithProgress(const Arguments& arguments, bool despiteWarning) {
    const app::LibrarySettings settings;
    app::HubClient hub(app::hubEndpoint(), settings);
    const auto model = app::parseHubModel(QString::fromStdString(arguments.model), hub.endpoint());
    if (!model)
        fail("\"{}\" is neither OWNER/REPO, OWNER/REPO:QUANT nor a link to a model on the hub.", arguments.model);

    // The download must be stopped on its own thread.
    const Interruption interruption;
    std::stop_source stop;
    QTimer watch;
    watch.callOnTimeout([&] {
        if (interruption.token().stop_requested())
            stop.request_stop();
    });
    watch.start(std::chrono::milliseconds(50));

    ProgressLine line;
    const app::DownloadRequest request{
        *model, settings.downloadFolder(), despiteWarning ? app::Check::Header : app::Check::None,
        [&line](const app::DownloadProgress& progress) { line.show(progress); }, stop.get_token()};
    return QCoro::waitFor(app::download(&hub, request));
}

void pull(const Arguments& arguments, bool despiteWarning) {
    const LibraryApplication application;
    const app::DownloadResult result = downloadWithProgress(arguments, despiteWarning);
    const std::string name = result.model.id().toStdString();
    if (!result.warning.isEmpty())
        fail("Warning: {} was not downloaded. {} To download it anyway, add --force.", name,
             result.warning.toStdString());
    if (!result.error.isEmpty())
        throw Error(result.error.toStdString());
    if (result.path.isEmpty()) {
        std::cerr << "Stopped. The same command goes on from here.\n";
        throw Cancelled();
    }

    if (arguments.json)
        printJson({{"name", name}, {"path", result.path.toStdString()}});
    else
        std::cout << result.path.toStdString() << '\n';
}

} // namespace

void pull(const Arguments& arguments) {
    pull(arguments, false);
}

void pullAnyway(const Arguments& arguments) {
    pull(arguments, true);
}

} // namespace parlor::cli
