#include "tests/cluster/workers.h"
#include "tests/qml/shown_window.h"

#include <QDirIterator>

#include <csignal>

using namespace parlor;
using namespace parlor::test;

class HostsWindowTest : public QObject, public ShownWindow {
    Q_OBJECT

    app::ModelController& models() const { return desktop_->models(); }

    void settle() const {
        const QFuture<void> settled = models().settled();
        WAIT_UNTIL(settled.isFinished());
    }

    /// The page scrolls to what has the focus.
    void activate(const QString& name) const {
        QVERIFY2(item(name), qPrintable(name));
        item(name)->forceActiveFocus();
        press(Qt::Key_Space);
    }

    void spreadOverTwo() {
        open(wordsModel());
        settings().hosts()->setList("localhost\nlocalhost");
        settings().hosts()->spread(true);
        settle();
        QCOMPARE(models().hosts().size(), 2);
    }

    static void killRank(int rank) { kill(static_cast<pid_t>(processOfRank(rank)), SIGKILL); }

private slots:
    void initTestCase() { putWorkerOnPath(); }
    void init() { showAfresh(); }

    void cleanup() {
        close();
        QCOMPARE(descendants(), QList<qint64>());
    }

    void offersOnlyAGoodList() {
        showSettings("Several computers");
        item("Hosts")->forceActiveFocus();
        QVERIFY(!item("spreadOverHosts"));
        type("attic");
        QVERIFY(item("spreadOverHosts"));
        type(" <b>");
        QVERIFY(!item("spreadOverHosts"));
        VERIFY_MENTIONS(settings().hosts()->problem(), "\"attic <b>\" is not a host's name");
        settings().hosts()->spread(true);
        QVERIFY(!settings().hosts()->isOn());
    }

    void keepsTheModelIfTheHostsFail() {
        open(wordsModel());
        const QByteArray path = qgetenv("PATH");
        const auto restore = qScopeGuard([&] { qputenv("PATH", path); });
        qputenv("PATH", home_->path().toUtf8());
        settings().hosts()->setList("localhost");
        settings().hosts()->spread(true);
        settle();
        VERIFY_MENTIONS(textOf("modelProblem"), "Install the parlor-worker package");
        QVERIFY(models().isLoaded() && !settings().hosts()->isOn());
        click("goOnLocally");
        QVERIFY(!item("modelProblem") && !item("reconnect") && models().isLoaded());
    }

    void reconnectsAfterAFirstTryThatFailed() {
        SKIP_WITHOUT_NAMESPACES();
        open(wordsModel());
        const QByteArray path = qgetenv("PATH");
        qputenv("PATH", home_->path().toUtf8());
        settings().hosts()->setList("localhost");
        settings().hosts()->spread(true);
        settle();
        qputenv("PATH", path);
        VERIFY_MENTIONS(textOf("whereWordsGo"), "stays on this computer");
        click("reconnect");
        settle();
        QCOMPARE(models().hosts().size(), 1);
        QVERIFY(settings().hosts()->isOn() && !item("modelProblem"));
        VERIFY_MENTIONS(textOf("whereWordsGo"), "through SSH");
    }

    void showsTheHostsAndKeepsThem() {
        SKIP_WITHOUT_NAMESPACES();
        open(wordsModel());
        showSettings("Several computers");
        item("Hosts")->forceActiveFocus();
        enter("localhost");
        type("localhost");
        activate("spreadOverHosts");
        settle();
        QCOMPARE(textOf("hostName"), "localhost");
        QCOMPARE(textOf("hostLayers"), "Layer 1");
        QCOMPARE(item("hostLayers", 1)->property("text"), "Layer 2");
        QVERIFY(textOf("hostMemory").contains(QRegularExpression("[1-9].* kB of its free [1-9]")));
        click("Speed and memory");
        QVERIFY(item("Unload when idle") && !item("measureSpeeds"));
        send("Hello");
        awaitReply();
        const QString spreadReply = messages().last().text();
        QVERIFY(!spreadReply.isEmpty());

        show();
        open(wordsModel());
        QCOMPARE(models().hosts().size(), 2);
        QVERIFY(!QDirIterator(QStandardPaths::writableLocation(QStandardPaths::CacheLocation) + "/chats", QDir::Files,
                              QDirIterator::Subdirectories)
                     .hasNext());
        showSettings("Several computers");
        activate("stopSpreading");
        settle();
        QVERIFY(!item("hostName"));
        QCOMPARE(descendants(), QList<qint64>());
        press(Qt::Key_Escape);
        press(Qt::Key_N, Qt::ControlModifier);
        send("Hello");
        awaitReply();
        QCOMPARE(messages().size(), 2);
        QCOMPARE(messages().last().text(), spreadReply);
    }

    void survivesARankKilledInMidReply() {
        SKIP_WITHOUT_NAMESPACES();
        spreadOverTwo();
        values().replyLimit()->set(1'000'000);
        send("Hello");
        WAIT_UNTIL(messages().size() == 2 && !messages().last().text().isEmpty());
        const QString written = messages().last().text();
        killRank(1);
        awaitReply();
        VERIFY_MENTIONS(messages().last().details.error, "The host localhost was lost");
        QVERIFY(messages().last().text().startsWith(written));
        WAIT_UNTIL(!models().isLoaded());
        QCOMPARE(descendants(), QList<qint64>());

        values().replyLimit()->set(8);
        click("goOnLocally");
        settle();
        QVERIFY(models().isLoaded() && models().hosts().isEmpty());
        send("Go on");
        awaitReply();
        QCOMPARE(messages().size(), 4);
        QVERIFY(messages().at(1).text().startsWith(written));
        QCOMPARE(messages().last().state, app::ReplyState::Limit);
    }

    void noticesAnIdleLossAndReconnects() {
        SKIP_WITHOUT_NAMESPACES();
        spreadOverTwo();
        killRank(0);
        WAIT_UNTIL(!models().isLoaded());
        VERIFY_MENTIONS(textOf("modelProblem"), "The host localhost was lost");
        click("reconnect");
        settle();
        QCOMPARE(models().hosts().size(), 2);
        QVERIFY(!item("modelProblem"));
        send("Hello");
        awaitReply();
        QCOMPARE(messages().last().state, app::ReplyState::Limit);
    }
};

QTEST_MAIN(HostsWindowTest)
#include "hosts_window_test.moc"
