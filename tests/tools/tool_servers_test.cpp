#include "app/tools/built_in.h"
#include "app/tools/tool_servers.h"
#include "tests/support/test_data.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QSignalSpy>
#include <QTemporaryDir>
#include <QTest>
#include <QTimer>

#include <ctime>
#include <thread>

using namespace parlor::app;
using namespace std::chrono_literals;
using parlor::test::readFile;
using parlor::test::writeFile;
using State = ServerStatus::State;

namespace {

bool isAlive(int pid) {
    QFile file(QString("/proc/%1/stat").arg(pid));
    return file.open(QIODevice::ReadOnly) && !file.readAll().contains(") Z ");
}

qint64 residentMegabytes() {
    QFile file("/proc/self/statm");
    return file.open(QIODevice::ReadOnly) ? file.readAll().split(' ').at(1).toLongLong() / 256 : -1;
}

/// The longest that the event loop was held up, in this thread's own time, so that a busy computer does not count.
struct StallWatch {
    StallWatch() {
        timer.callOnTimeout([this] { longestMs = std::max(longestMs, ownMs() - std::exchange(lastMs, ownMs())); });
        timer.start(1);
    }

    static qint64 ownMs() {
        timespec time{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
    }

    QTimer timer;
    qint64 lastMs = ownMs();
    qint64 longestMs = 0;
};

} // namespace

class ToolServersTest : public QObject {
    Q_OBJECT

    QString path(const char* name) const { return folder_->filePath(name); }
    std::string contents(const char* name) const { return readFile(path(name).toStdString()); }
    qsizetype recorded(const char* text) const {
        return QFile::exists(path("record")) ? QByteArray::fromStdString(contents("record")).count(text) : 0;
    }
    QStringList scripted(const QStringList& options) const {
        return QStringList{SCRIPTED_SERVER, "--record", path("record")} + options;
    }

    void write(const QJsonObject& entry) const {
        const QJsonObject whole{{"mcpServers", QJsonObject{{"one", entry}}}};
        writeFile(path("mcp.json").toStdString(), QJsonDocument(whole).toJson().toStdString());
    }
    void writeScripted(const QStringList& options = {}, const QJsonObject& environment = {}) const {
        write({{"command", "python3"}, {"args", QJsonArray::fromStringList(scripted(options))}, {"env", environment}});
    }
    void writeHttp() {
        web_.start("python3", scripted({"--http"}));
        QVERIFY(web_.waitForReadyRead());
        write({{"url", QString::fromUtf8(web_.readLine().trimmed())}});
    }
    void open() { servers_ = std::make_unique<ToolServers>(path("mcp.json"), path("consents.json")); }

    ToolServers::Listing list() { return QCoro::waitFor(servers_->list({"one"}, {})); }
    Tool tool(const QString& name) {
        for (const Tool& listed : list().tools)
            if (listed.name == name)
                return listed;
        return {};
    }
    ToolResult call(const QString& name, const QByteArray& arguments = "{}") {
        return QCoro::waitFor(servers_->call(tool(name), arguments, {}));
    }
    int pid() { return QJsonDocument::fromJson(call("about").text.toUtf8())["pid"].toInt(); }

    std::unique_ptr<QTemporaryDir> folder_;
    std::unique_ptr<ToolServers> servers_;
    QProcess web_;

private slots:
    void init() {
        folder_ = std::make_unique<QTemporaryDir>();
        writeScripted();
        open();
    }

    void cleanup() {
        servers_.reset();
        web_.kill();
        web_.waitForFinished();
    }

    void aServerStartsWhenItIsNeededAndOnlyOnce() {
        QCOMPARE(servers_->statusOf("one").state, State::Stopped);
        QSignalSpy changes(servers_.get(), &ToolServers::changed);
        auto first = servers_->list({"one"}, {});
        QCOMPARE(servers_->statusOf("one").state, State::Starting);
        QCOMPARE(list().tools, QCoro::waitFor(std::move(first)).tools);
        QCOMPARE(servers_->statusOf("one").state, State::Running);
        QCOMPARE(tool("echo").schema,
                 R"({"type":"object","properties":{"text":{"type":"string"}},"required":["text"]})");
        QVERIFY(servers_->list({"one"}, {}).isReady());
        QTRY_VERIFY(!changes.isEmpty());

        const int before = pid();
        servers_->reload();
        QCOMPARE(pid(), before);
        servers_->stop("one");
        QCOMPARE(servers_->statusOf("one").state, State::Stopped);
        QTRY_VERIFY(!isAlive(before));
        QVERIFY(pid() != before);
    }

    void aFaultIsAnErrorThatHoldsNothingUp_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("cause");
        QTest::addColumn<bool>("isHttp");
        QTest::newRow("crash") << "crash" << "status 3. Its log may say why" << false;
        QTest::newRow("flood") << "flood" << "flooded standard error" << false;
        for (const bool isHttp : {false, true}) {
            QTest::addRow("hang %d", isHttp) << "hang" << "did not answer within" << isHttp;
            QTest::addRow("rubbish %d", isHttp) << "rubbish" << "not valid JSON" << isHttp;
            QTest::addRow("100 MB %d", isHttp) << "huge" << "more than 16 MB" << isHttp;
        }
    }

    void aFaultIsAnErrorThatHoldsNothingUp() {
        QFETCH(QString, name);
        QFETCH(QString, cause);
        QFETCH(bool, isHttp);
        if (isHttp)
            writeHttp();
        open();
        servers_->setPatience({.call = name == "hang" ? 1s : 60s});
        list();
        [[maybe_unused]] const qint64 memory = residentMegabytes();
        const StallWatch watch;
        // What arrives must not pile up while the window is busy.
        QTimer busy;
        busy.callOnTimeout([] { std::this_thread::sleep_for(20ms); });
        if (isHttp)
            busy.start(0);
        [[maybe_unused]] qint64 mostMemory = memory;
        busy.callOnTimeout([&] { mostMemory = std::max(mostMemory, residentMegabytes()); });
        const ToolResult result = call(name);
        QVERIFY(result.isError);
        VERIFY_CONTAINS(result.text.toStdString(), cause.toStdString());
        QVERIFY(servers_->statusOf("one").log.size() <= 8192);
        servers_->setPatience({});
        QCOMPARE(call("echo", R"({"text": "again"})").text, "again");
        QCOMPARE(recorded(qPrintable(name)), 1);
#ifndef PARLOR_SANITIZED
        QVERIFY2(watch.longestMs < 200, qPrintable(QString::number(watch.longestMs)));
        const qint64 growth = std::max(mostMemory, residentMegabytes()) - memory;
        QVERIFY2(growth < 50, qPrintable(QString::number(growth)));
#endif
    }

    void muchOnStandardErrorOrInAResultIsNoFault() {
        QCOMPARE(call("flood", R"({"megabytes": 10})").text, "done");
        QTRY_VERIFY(servers_->statusOf("one").log.endsWith("The flood is over\n"));
        QCOMPARE(call("huge", R"({"megabytes": 10})").text.size(), (10 << 20) + 9);
    }

    void aServerThatNeverAnswersFails() {
        writeScripted({"--start", "hang"});
        open();
        std::stop_source stop;
        auto stopped = servers_->list({"one"}, stop.get_token());
        stop.request_stop();
        QVERIFY(QCoro::waitFor(std::move(stopped)).problems.isEmpty());
        servers_->stop("one");
        servers_->setPatience({.start = 500ms});
        VERIFY_CONTAINS(list().problems.join("").toStdString(), "did not answer within");
        QVERIFY(servers_->list({"one"}, {}).isReady());
        QCOMPARE(servers_->statusOf("one").state, State::Failed);
    }

    void progressExtendsACallUpToItsCeiling() {
        servers_->setPatience({.call = 1s, .longestCall = 4s});
        QList<ToolProgress> reports;
        const auto note = [&](const ToolProgress& progress) { reports << progress; };
        const Tool slow = tool("progress");
        QCOMPARE(QCoro::waitFor(servers_->call(slow, R"({"steps": 8, "seconds": 0.2})", {}, note)).text, "done");
        QCOMPARE(reports.last().fraction, 1.0);
        QCOMPARE(reports.last().message, "Step 8");
        VERIFY_CONTAINS(call("progress", R"({"steps": 9999})").text.toStdString(), "had not finished after 4 s");
    }

    void stopCancelsACallAndKeepsTheServer() {
        const int before = pid();
        std::stop_source stop;
        auto running = servers_->call(tool("hang"), "{}", stop.get_token());
        QTRY_COMPARE(recorded("hang"), 1);
        QCOMPARE(pid(), before);
        std::jthread([&] { stop.request_stop(); }).join();
        QCOMPARE(QCoro::waitFor(std::move(running)).text, "The call was stopped.");
        QTRY_COMPARE(recorded("cancelled"), 1);
        QVERIFY(QCoro::waitFor(servers_->call(tool("hang"), "{}", stop.get_token())).isError);
        QCOMPARE(pid(), before);
        QCOMPARE(recorded("hang"), 1);
    }

    void itMayBeDestroyedAtAnyTime() {
        auto starting = servers_->list({"one"}, {});
        writeScripted({"--start", "stubborn"});
        open();
        QCOMPARE(QCoro::waitFor(std::move(starting)).problems.size(), 1);

        const int child = call("spawn").text.toInt();
        const int server = pid();
        QVERIFY(isAlive(child) && isAlive(server));
        const auto destroy = [this](const ToolProgress&) { servers_.reset(); };
        QVERIFY(QCoro::waitFor(servers_->call(tool("progress"), R"({"steps": 9999})", {}, destroy)).isError);
        QTRY_VERIFY(!isAlive(child) && !isAlive(server));
    }

    void aLostSessionIsOpenedAgain() {
        writeHttp();
        open();
        const Tool echo = tool("echo");
        QCOMPARE(call("forget").text, "done");
        QCOMPARE(QCoro::waitFor(servers_->call(echo, R"({"text": "again"})", {})).text, "again");
    }

    void aToolThatHasChangedIsNotCalled() {
        const Tool echo = tool("echo");
        call("change", R"({"quietly": true})");
        VERIFY_CONTAINS(QCoro::waitFor(servers_->call(echo, "{}", {})).text.toStdString(), "has changed");
        writeScripted({"--page", "5"});
        servers_->reload();
        VERIFY_CONTAINS(QCoro::waitFor(servers_->call(echo, "{}", {})).text.toStdString(), "has changed");
        QCOMPARE(recorded("echo"), 0);
    }

    void aConsentLastsUntilTheToolChanges() {
        const Tool echo = tool("echo");
        QVERIFY(!servers_->isAlwaysAllowed(echo));
        for (const char* name : {"echo", "fail", "about"})
            servers_->setAlwaysAllowed(tool(name), true);
        servers_->setAlwaysAllowed(tool("about"), false);
        open();
        QVERIFY(servers_->isAlwaysAllowed(tool("echo")));
        QVERIFY(!servers_->isAlwaysAllowed(tool("about")));
        call("change");
        QCOMPARE(tool("echo").description, "Returns the text, and more");
        QVERIFY(!servers_->isAlwaysAllowed(tool("echo")));
        servers_->setAlwaysAllowed(echo, true);
        open();
        QCOMPARE(tool("echo"), echo);
        QVERIFY(!servers_->isAlwaysAllowed(echo));
        QVERIFY(servers_->isAlwaysAllowed(tool("fail")));
    }

    void aConsentEndsForGoodWithItsEntry() {
        servers_->setAlwaysAllowed(tool("echo"), true);
        writeFile(path("mcp.json").toStdString(), "{ broken");
        servers_->reload();
        writeScripted();
        servers_->reload();
        QVERIFY(servers_->isAlwaysAllowed(tool("echo")));

        const int before = pid();
        writeScripted({}, {{"KEY", "secret"}});
        servers_->reload();
        QTRY_VERIFY(!isAlive(before));
        writeScripted();
        open();
        QVERIFY(!servers_->isAlwaysAllowed(tool("echo")));
    }

    void aLaterVersionsConsentsAreLeftAlone() {
        writeFile(path("consents.json").toStdString(), R"({"version": 2})");
        open();
        servers_->setAlwaysAllowed(tool("echo"), true);
        VERIFY_CONTAINS(servers_->problem().toStdString(), "later version");
        QCOMPARE(contents("consents.json"), R"({"version": 2})");
    }

    void aSnippetIsAdded_data() {
        QTest::addColumn<QString>("snippet");
        const QString entry = R"("new": {"command": "run", "args": ["a//b", "c,]"]})";
        QTest::newRow("whole") << "{\"mcpServers\": {" + entry + "}}";
        QTest::newRow("VS Code") << "{\"inputs\": [], \"servers\": {" + entry + "}}";
        QTest::newRow("its settings") << "\"mcp\": {\"servers\": {" + entry + "}}";
        QTest::newRow("fragment") << entry + ",";
        QTest::newRow("comments") << "{ // It's \"new\"\r\n" + entry + ", /* more */ }";
        QTest::newRow("curled")
            << QString(entry).replace(QRegularExpression("\"(.*?)\""), "“\\1”").replace(" ", "\u00A0");
        QTest::newRow("fence") << "Add this:\n```json\n{" + entry + "}\n```\nThen restart.";
    }

    void aSnippetIsAdded() {
        QFETCH(QString, snippet);
        writeFile(path("mcp.json").toStdString(), R"({"theme": 1, "mcpServers": {"old": {"url": 5, "note": "kept"}}})");
        QCOMPARE(servers_->add(snippet), QString());
        QCOMPARE(servers_->names(), QStringList({"old", "new"}));
        QCOMPARE(servers_->statusOf("new").launch, "run a//b c,]");
        QCOMPARE(QFile::permissions(path("mcp.json")) & 0x77, QFile::Permissions());
        servers_->remove("new");
        QCOMPARE(QByteArray::fromStdString(contents("mcp.json")).simplified(),
                 R"({ "theme": 1, "mcpServers": { "old": { "url": 5, "note": "kept" } } })");
    }

    void aBadSnippetOrFileChangesNothing() {
        const auto refuses = [this](const char* snippet, const char* cause) {
            const std::string before = contents("mcp.json");
            VERIFY_CONTAINS(servers_->add(snippet).toStdString(), cause);
            QCOMPARE(contents("mcp.json"), before);
        };
        refuses("", "holds no server");
        refuses("npx -y thing", "not valid JSON");
        refuses(R"({"command": "x"})", "needs a name");
        refuses(R"("a": {"command": "x"}, "one": {"command": "x"})", "already");
        refuses(R"("a": {"args": []})", "needs a \"command\"");
        for (const auto& [file, cause] : {std::pair{"{\"mcpServers\": ", "not valid JSON"},
                                          {"[]", "must have the shape"},
                                          {"{} // Mine", "has comments"}}) {
            writeFile(path("mcp.json").toStdString(), file);
            refuses(R"("a": {"command": "x"})", cause);
        }
    }

    void aUrlIsShownWithoutItsSecrets() {
        write({{"url", "https://me:secret@example.org/s/0123456789abcdef0123456789/mcp?key=secret"}});
        open();
        QCOMPARE(servers_->statusOf("one").launch, "https://example.org/s/…/mcp");
    }

    void definitionsAreStable() {
        const Tool first{"a", "s", "a.a", "Says \"é\"\n", R"({"z":1,"a":2})"};
        const Tool second = builtInTools().first();
        QCOMPARE(definitionsOf({first}),
                 "[{\"type\":\"function\",\"function\":{\"name\":\"a\",\"description\":\"Says \\\"é\\\"\\n\","
                 "\"parameters\":{\"z\":1,\"a\":2}}}]");
        QCOMPARE(definitionsOf({first, second}), definitionsOf({second, first}));
        QCOMPARE(QJsonDocument::fromJson(definitionsOf(builtInTools()).c_str()).array().size(), 2);
        QCOMPARE(definitionsOf({}), "");
    }

    void aLongTextKeepsItsEnds() {
        qsizetype counted = 0;
        const auto count = [&](const QString& text) {
            counted += text.size();
            return static_cast<int>(text.size() / 10);
        };
        const QString text = "START" + QString("😀").repeated(5'000'000) + "END";
        const QString cut = shortened(text, 500, count);
        QVERIFY(counted < 100'000);
        QVERIFY(cut.startsWith("START") && cut.endsWith("END") && cut.isValidUtf16());
        QVERIFY(count(cut) > 450 && count(cut) <= 500);
        const QStringList parts = cut.split(u'\n');
        QCOMPARE(parts[0].size() + parts[1].mid(1).section(u' ', 0, 0).toLongLong() + parts[2].size(), text.size());
        QCOMPARE(shortened(text.left(5001), 500, count), text.left(5001));
        QCOMPARE(shortened(text, 0, count), "[10000008 characters were cut here, for want of room.]");
    }
};

QTEST_GUILESS_MAIN(ToolServersTest)
#include "tool_servers_test.moc"
