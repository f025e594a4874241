// Has 32 clients use the API of an off-screen window at once, while messages are sent from the window itself.
// Usage: api_bench MODEL [SECONDS]

#include "app/desktop/desktop.h"
#include "tests/bench/window_support.h"

#include <QElapsedTimer>
#include <QGuiApplication>
#include <QNetworkProxy>
#include <QTcpSocket>
#include <QTemporaryDir>
#include <QTest>

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <fstream>
#include <thread>

namespace {

struct Tally {
    std::atomic<int> answered = 0;
    std::atomic<int> refused = 0;
    std::atomic<int> left = 0;
    std::atomic<int> wrong = 0;
};

/// One client in four leaves early, and one in four sends a bad body. Each of the others has a reply's length of its
/// own.
void visit(int port, int number, Tally& tally) {
    const int tokens = number % 4 == 0 ? 5000 : number / 2;
    const std::string body = fmt::format(R"({{"prompt": "Client {}:", "max_tokens": {}, "ignore_eos": true{})", number,
                                         tokens, number % 4 == 1 ? std::string(100'000, ' ') : "}");
    QTcpSocket socket;
    socket.setProxy(QNetworkProxy::NoProxy);
    socket.connectToHost(QHostAddress::LocalHost, port);
    socket.write(
        fmt::format("POST /v1/completions HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", body.size(), body).c_str());
    QByteArray response;
    while (socket.waitForReadyRead(number % 4 == 0 ? 300 : 300'000))
        response += socket.readAll();
    if (response.isEmpty())
        ++(number % 4 == 0 ? tally.left : tally.wrong);
    else if (response.startsWith("HTTP/1.1 503") || (response.startsWith("HTTP/1.1 400") && number % 4 == 1))
        ++tally.refused;
    else
        ++(response.contains(fmt::format("\"completion_tokens\":{},", tokens)) ? tally.answered : tally.wrong);
    socket.abort();
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
}

double residentMegabytes() {
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * 4096 / 1e6;
}

} // namespace

int main(int argc, char** argv) {
    parlor::prepareProcess(argv);
    const QTemporaryDir home;
    parlor::bench::runOffScreenIn(home.path());
    const QGuiApplication application(argc, argv);
    spdlog::set_level(spdlog::level::warn);

    parlor::app::Desktop desktop;
    desktop.chat().values()->replyLimit()->set(8);
    desktop.api().port()->set(0);
    desktop.api().setEnabled(true);
    desktop.models().open(QCoreApplication::arguments().value(1));
    if (desktop.show() == nullptr || !QTest::qWaitFor([&] { return desktop.models().isLoaded(); }, 60'000))
        return EXIT_FAILURE;
    QTest::qWait(500);

    QElapsedTimer clock;
    clock.start();
    qint64 lastTick = 0;
    qint64 longestGap = 0;
    QTimer ticker;
    ticker.callOnTimeout(
        [&] { longestGap = std::max(longestGap, clock.elapsed() - std::exchange(lastTick, clock.elapsed())); });
    const auto millisecondsToStart = [&] {
        const qint64 sent = clock.elapsed();
        qint64 started = 0;
        const QObject context;
        QObject::connect(&desktop.engine(), &parlor::app::EngineThread::token, &context,
                         [&] { started = started > 0 ? started : clock.elapsed(); });
        // In a new chat each time, so that every message costs the same.
        desktop.chat().startNew();
        desktop.chat().setUnsentText("Hello");
        desktop.chat().send();
        QEventLoop loop;
        QTimer::singleShot(2000, &loop, &QEventLoop::quit);
        loop.exec();
        return started - sent;
    };
    ticker.start(5);
    fmt::print("Without clients: a message starts in {} ms, ", millisecondsToStart());
    fmt::print("and the window's longest pause is {} ms\n", std::exchange(longestGap, 0));

    Tally tally;
    std::vector<std::jthread> clients(32);
    for (int number = 0; std::jthread & client : clients)
        client = std::jthread(
            [&tally, port = QUrl(desktop.api().url()).port(), own = number++](const std::stop_token& stop) {
                while (!stop.stop_requested())
                    visit(port, own, tally);
            });
    while (clock.elapsed() < 1000 * QCoreApplication::arguments().value(2, "30").toInt()) {
        const qint64 start = millisecondsToStart();
        fmt::print("Start {} ms, longest pause {} ms, {:.1f} MB\n", start, std::exchange(longestGap, 0),
                   residentMegabytes());
    }
    for (std::jthread& client : clients)
        client.request_stop();
    clients.clear();
    fmt::print("{} answered, {} refused, {} left, {} wrong\n", tally.answered.load(), tally.refused.load(),
               tally.left.load(), tally.wrong.load());
}
