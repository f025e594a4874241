// xvfb-run window_bench MODEL: what the window costs on the software renderer, at launch, while idle, while a reply
// streams, and in a huge chat. Any model will do, since the benchmark writes the replies in its place.
// With `formulas` after the model, only a reply with 200 formulas is measured.

#include "app/desktop/desktop.h"
#include "app/desktop/graphics.h"
#include "app/scheduler/scheduler.h"
#include "tests/bench/window_support.h"

#include <QGuiApplication>
#include <QProcess>
#include <QQuickWindow>
#include <QRegularExpression>
#include <QSemaphore>
#include <QTemporaryDir>
#include <QTest>

#include <spdlog/spdlog.h>

using namespace parlor::app;
using namespace parlor::bench;

namespace {

constexpr int tokensPerSecond = 50;
constexpr int lettersPerToken = 4;

void wait(int milliseconds) {
    QEventLoop loop;
    QTimer::singleShot(milliseconds, &loop, &QEventLoop::quit);
    loop.exec();
}

void waitUntil(const std::function<bool()>& done) {
    if (!QTest::qWaitFor(done, 60'000))
        qFatal("The window did not answer");
}

QString contentsOf(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? QString::fromLatin1(file.readAll().replace('\0', ' ')) : QString();
}

/// The real program, up to the moment that a typed letter has been saved.
void timeLaunch(const QString& home) {
    QProcess program;
    const QString chats = home + "/parlor/chats.sqlite";
    const auto quit = [&] {
        program.kill();
        program.waitForFinished();
        for (const char* suffix : {"", "-wal", "-shm"})
            QFile::remove(chats + suffix);
    };
    report("launch to typing (MB)", quit, [&](int) {
        program.start(PARLOR_PROGRAM, {});
        waitUntil([&] {
            QProcess::execute("xdotool", {"search", "--onlyvisible", "--name", "^Parlor$", "windowfocus", "key",
                                          "--delay", "0", "--window", "0", "q"});
            return contentsOf(chats + "-wal").contains("draft/0q");
        });
        const QString status = contentsOf(QString("/proc/%1/status").arg(program.processId()));
        return QRegularExpression(R"(VmHWM:\s*(\d+))").match(status).captured(1).toInt() / 1024;
    });
    quit();
}

/// Of every thread of this process.
void reportCpu(const QString& name, int seconds) {
    const std::clock_t start = std::clock();
    wait(seconds * 1000);
    const double used = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    fmt::print("{:<28} {:>5.1f}% of a core\n", name.toStdString(), 100 * used / seconds);
}

/// Sends a message, holds the engine still, and signals the reply's tokens in its place.
class StandIn : public QObject {
public:
    /// Generated Markdown follows `start`.
    explicit StandIn(Desktop& desktop, QString start = {}) : engine_(desktop.engine()), unwritten_(std::move(start)) {
        connect(&engine_, &EngineThread::token, this, [this](RequestId id) { id_ = id; });
        desktop.chat().setUnsentText("Go on.");
        desktop.chat().send();
        waitUntil([this] { return id_ != 0; });
        engine_.scheduler().post([gate = gate_] { gate->acquire(); });
        pace_.setTimerType(Qt::PreciseTimer);
        connect(&pace_, &QTimer::timeout, this, &StandIn::writeToken);
        pace_.start(1000 / tokensPerSecond);
    }

    ~StandIn() override { gate_->release(); }

    void writeWords(int count) {
        for (int words = 0; words < count;)
            words += static_cast<int>(writeToken().count(u' '));
    }

private:
    QString writeToken() {
        if (unwritten_.isEmpty())
            unwritten_ = "\n\n## " + writer_.sentences(1) + "\n\n" + writer_.sentences(8) + "\n\n- **Item** " +
                         writer_.sentences(1) + "\n- `item` " + writer_.sentences(1);
        QString text = unwritten_.left(lettersPerToken);
        unwritten_.remove(0, lettersPerToken);
        ++tokens_;
        const ReplyStats stats{
            .promptTokens = 1, .replyTokens = tokens_, .replySeconds = 1.0 * tokens_ / tokensPerSecond};
        const parlor::app::TokenChoice choice{0, 0.5, text.toUtf8()};
        emit engine_.token(id_, {.parts = {TextPart{text}},
                                 .stats = stats,
                                 .fill = {tokens_ % 4096},
                                 .rated = RatedToken{choice, {choice, choice, choice, choice, choice}}});
        return text;
    }

    EngineThread& engine_;
    std::shared_ptr<QSemaphore> gate_ = std::make_shared<QSemaphore>();
    RequestId id_ = 0;
    QTimer pace_;
    Writer writer_;
    QString unwritten_;
    int tokens_ = 0;
};

/// 200 different formulas among sentences: every fourth is displayed.
QString replyWithFormulas() {
    const QStringList inlined{R"($x_{%1}^2 + y$)", R"(\(\frac{%1}{n}\))", R"($\sqrt{%1\pi}$)"};
    const QStringList displayed{R"(\int_0^{%1} e^{-x^2/2}\,dx = \frac{\sqrt{2\pi}}{2})",
                                R"(A = \begin{pmatrix} %1 & -b \\ -c & a \end{pmatrix})",
                                R"(\sum_{k=0}^{%1} \binom{n}{k} x^k)"};
    QString text;
    for (int i = 0; i < 50; ++i) {
        text += "Take " + inlined[0].arg(i) + " with " + inlined[1].arg(i) + ", so that " + inlined[2].arg(i) +
                " gives\n$$" + displayed[i % 3].arg(i) + "$$\n\n";
    }
    return text;
}

/// From the first token to the last, so with the loading of KaTeX and of the font.
void reportFormulas(Desktop& desktop) {
    const QString text = replyWithFormulas();
    desktop.chat().startNew();
    const StandIn reply(desktop, text);
    reportCpu("a reply with 200 formulas", int(text.size()) / lettersPerToken / tokensPerSecond + 1);
    desktop.chat().stop();
}

ChatId storeHugeChat(const QString& model) {
    Writer writer;
    Conversation chat;
    chat.title = "Huge";
    chat.model = model;
    for (int id = 1; id <= 2000; ++id)
        chat.add({id,
                  id - 1,
                  id % 2 == 1 ? MessageRole::User : MessageRole::Assistant,
                  {TextPart{writer.sentences(id == 1999 ? 14'000 : 5)}}});
    chat.leaf = 2000;
    return ChatStore(dataFolder() + "/chats.sqlite").addCopy(chat);
}

} // namespace

int main(int argc, char** argv) {
    const bool onlyFormulas = argc == 3 && argv[2] == std::string_view("formulas");
    if (argc != 2 && !onlyFormulas) {
        fmt::print(stderr, "Usage: xvfb-run window_bench MODEL [formulas]\n");
        return EXIT_FAILURE;
    }
    const QTemporaryDir home;
    for (const char* variable : {"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"})
        qputenv(variable, home.path().toUtf8());
    qputenv("QT_QPA_PLATFORM", "xcb");
    qputenv("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    qputenv("QT_QUICK_BACKEND", "software");
    const QGuiApplication application(argc, argv);
    spdlog::set_level(spdlog::level::warn);
    setUpGraphics();

    fmt::print("{:<28} {:>6} {:>9} {:>9}\n", "", "count", "median ms", "worst ms");
    if (!onlyFormulas)
        timeLaunch(home.path());

    const QString model = QFileInfo(argv[1]).absoluteFilePath();
    const ChatId huge = storeHugeChat(model);
    Desktop desktop;
    Chat& chat = desktop.chat();
    QQuickWindow* window = desktop.show();
    window->requestActivate();
    desktop.models().open(model);
    waitUntil([&] { return desktop.models().isLoaded() && window->isActive(); });
    desktop.chat().values()->replyLimit()->set(1'000'000);
    const auto draw = [window] {
        QCoreApplication::processEvents();
        window->grabWindow();
    };
    const auto timeTyping = [&](const QString& name) {
        report(
            name, [] { wait(50); },
            [&](int) {
                QTest::keyClick(window, Qt::Key_A);
                draw();
                return chat.unsentText().size();
            });
        chat.setUnsentText({});
    };
    const auto timeStop = [&](const QString& name) {
        QElapsedTimer timer;
        timer.start();
        QTest::keyClick(window, Qt::Key_Escape);
        draw();
        fmt::print("{:<28} {:>6} {:>9}\n", name.toStdString(), chat.messages()->messages().last().details.tokens,
                   timer.elapsed());
    };

    wait(6000); // Until the cursor has stopped blinking.
    reportCpu("idle", 3);
    reportFormulas(desktop);
    if (onlyFormulas)
        return EXIT_SUCCESS;
    waitUntil([&] { return !chat.isReplying(); });
    chat.startNew();
    {
        StandIn reply(desktop);
        wait(1000);
        reportCpu("a reply's start", 4);
        reply.writeWords(400);
        wait(500);
        reportCpu("500 words in", 4);
        reply.writeWords(4400);
        wait(2000);
        reportCpu("5,000 words in", 5);
        reply.writeWords(1500);
        wait(2000);
        timeTyping("typing in that reply");
        timeStop("Stop, once (tokens)");
    }
    report(
        "open 2,000 messages, 1 MB", [&] { chat.startNew(); },
        [&](int) {
            chat.open(huge);
            draw();
            return chat.messages()->rowCount();
        });
    const StandIn reply(desktop);
    wait(1000);
    reportCpu("a reply in that chat", 5);
    timeTyping("typing in that reply");
    timeStop("Stop, once (tokens)");
}
