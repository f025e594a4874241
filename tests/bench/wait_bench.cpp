// Compares the predicted wait for the first word with the real one, using only the speeds from the trials. Then it
// times Send after a text has been read ahead, and a reply that interrupts reading ahead.
//
//     wait_bench MODEL

#include "app/inference/engine_thread.h"

#include <QCoreApplication>
#include <QElapsedTimer>

#include <fmt/core.h>
#include <spdlog/spdlog.h>

namespace parlor::bench {
namespace {

using namespace app;

void waitFor(const std::function<bool()>& condition) {
    while (!condition())
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

/// Most tokenizers make a token of each digit.
ReplyRequest question(qint64 chat, int digits) {
    return {.messages = {{"user", std::string(digits, static_cast<char>('0' + chat))}},
            .options = {.maxTokens = 1},
            .chatId = chat};
}

ReplyStats answer(EngineThread& engine, const ReplyRequest& request) {
    QElapsedTimer timer;
    timer.start();
    const QFuture<ReplyResult> result = engine.reply(request).result;
    waitFor([&] { return result.isFinished(); });
    ReplyStats stats = result.result().stats;
    stats.promptSeconds = static_cast<double>(timer.nsecsElapsed()) / 1e9;
    return stats;
}

void run(const char* model) {
    EngineThread engine;
    const QFuture<ModelResult> loaded = engine.load({model});
    waitFor([&] { return loaded.isFinished(); });
    if (!loaded.result().model)
        throw Error(loaded.result().error.toStdString());
    Speeds& speeds = engine.speeds();
    while (!speeds.missingTrials().empty()) {
        const std::vector<Trial> trials = speeds.missingTrials();
        const auto revision = [&] { return speeds.property("revision").toInt(); };
        const int done = revision() + static_cast<int>(trials.size());
        engine.runTrials(trials, true);
        waitFor([&] { return revision() >= done; });
    }
    engine.setThreads(speeds.threads());

    std::vector<std::pair<int, double>> predictions;
    for (const int tokens : {500, 1000, 2000, 4000})
        predictions.emplace_back(tokens, speeds.secondsToRead(tokens));
    qint64 chat = 0;
    const int around = answer(engine, question(++chat, 1)).readTokens - 1;
    for (const auto& [tokens, predicted] : predictions) {
        const ReplyStats real = answer(engine, question(++chat, tokens - around));
        fmt::print("{:4} tokens: predicted {:.2f} s, took {:.2f} s, off by {:+.0f}%\n", real.readTokens, predicted,
                   real.promptSeconds, 100 * (predicted / real.promptSeconds - 1));
    }

    Outlook outlook;
    QObject::connect(&engine, &EngineThread::outlookChanged, [&](Outlook latest) { outlook = latest; });
    engine.setPreferences({.readAheadOnBattery = true});
    const ReplyRequest pasted = question(++chat, 1000);
    engine.showChat(chat);
    engine.readAhead({chat, pasted.messages, pasted.chat});
    waitFor([&] { return outlook.promptTokens > 0 && outlook.unreadTokens < 30; });
    const ReplyStats sent = answer(engine, pasted);
    fmt::print("After reading 1,000 tokens ahead, Send read {} in {:.3f} s\n", sent.readTokens, sent.promptSeconds);

    const double alone = answer(engine, pasted).promptSeconds;
    engine.readAhead({++chat, question(0, 4000).messages});
    waitFor([&] { return outlook.chatId == chat; });
    QThread::msleep(100);
    fmt::print("Regenerate took {:.3f} s on an idle engine, and {:.3f} s on one that was reading ahead\n", alone,
               answer(engine, pasted).promptSeconds);
}

} // namespace
} // namespace parlor::bench

int main(int argc, char** argv) try {
    parlor::prepareProcess(argv);
    const QCoreApplication application(argc, argv);
    spdlog::set_level(spdlog::level::warn);
    parlor::bench::run(argc > 1 ? argv[1] : "");
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
