#include "tests/app/fixtures.h"

#include <QDir>
#include <QFileInfo>
#include <QGuiApplication>
#include <QPixmap>
#include <QProcess>
#include <QRegularExpression>
#include <QScreen>
#include <QTemporaryDir>

using namespace parlor::test;

namespace {

// Parts of the window at its first size. With no window manager it sits in the screen's corner.
const QRect transcriptArea(250, 150, 830, 480);
const QRect speedGaugeArea(36, 710, 130, 28);
const QRect cacheGaugeArea(800, 710, 280, 28);
const QPoint sendButton(998, 666);

QString xdotool(const QStringList& arguments) {
    QProcess tool;
    tool.start("xdotool", arguments);
    tool.waitForFinished(patienceMs);
    return QString::fromUtf8(tool.readAllStandardOutput()).trimmed();
}

void press(const QString& keys) {
    xdotool({"key", keys});
}

void enter(const QString& text) {
    xdotool({"type", "--", text});
    press("Return");
}

QString findWindow() {
    return xdotool({"search", "--onlyvisible", "--name", "^Parlor$"});
}

QImage look(const QRect& area) {
    return QGuiApplication::primaryScreen()->grabWindow(0).toImage().copy(area);
}

/// A change or two could be the reply's start. This waits for more, as only streaming gives.
bool keepsChanging(const QRect& area) {
    QImage last = look(area);
    int changes = 0;
    return QTest::qWaitFor(
        [&] {
            QTest::qWait(50);
            const QImage now = look(area);
            changes += now != std::exchange(last, now) ? 1 : 0;
            return changes >= 4;
        },
        patienceMs);
}

} // namespace

/// Drives the real program as a user would, and knows only what a user could: the screen and its files.
class DesktopTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> home_;
    QProcess program_;

    QString settingsFile() const { return home_->filePath(".config/parlor/settings.ini"); }
    QString chatsFile() const { return home_->filePath(".local/share/parlor/chats.sqlite"); }
    QString log() const { return contentsOf(home_->filePath(".local/share/parlor/logs/parlor.log")); }
    bool logged(const QString& pattern) const { return log().contains(QRegularExpression(pattern)); }

    QProcessEnvironment environment() const {
        QProcessEnvironment variables;
        for (const char* name : {"PATH", "DISPLAY", "XAUTHORITY", "LSAN_OPTIONS"})
            variables.insert(name, qEnvironmentVariable(name));
        variables.insert("HOME", home_->path());
        variables.insert("XDG_RUNTIME_DIR", home_->path());
        variables.insert("LANG", "C.UTF-8");
        variables.insert("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        return variables;
    }

    void start(const QString& program, const QStringList& arguments = {}) {
        program_.setProcessEnvironment(environment());
        program_.start(program, arguments);
        WAIT_UNTIL(!findWindow().isEmpty());
        xdotool({"windowmove", findWindow(), "0", "0", "windowfocus", "--sync", findWindow()});
        // The window is blank until its first frame.
        WAIT_UNTIL(!look(transcriptArea).allGray());
    }

    void quit() {
        press("ctrl+q");
        WAIT_UNTIL(findWindow().isEmpty() && program_.state() == QProcess::NotRunning);
        QCOMPARE(program_.exitStatus(), QProcess::NormalExit);
        QCOMPARE(program_.exitCode(), 0);
        QVERIFY2(!logged(R"(\[(warning|error)\])"), qPrintable(log()));
    }

public:
    static void initMain() {
        static const QTemporaryDir runtime;
        qputenv("XDG_RUNTIME_DIR", runtime.path().toUtf8());
        qputenv("QT_QPA_PLATFORM", "xcb");
        qputenv("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        for (const char* scaling : {"QT_SCALE_FACTOR", "QT_SCREEN_SCALE_FACTORS", "QT_FONT_DPI"})
            qunsetenv(scaling);
    }

private slots:
    void init() {
        home_ = std::make_unique<QTemporaryDir>();
        program_.setProcessChannelMode(QProcess::ForwardedChannels);
    }

    void cleanup() {
        if (QTest::currentTestFailed())
            qInfo("The program's log:\n%s", qUtf8Printable(log()));
        program_.kill();
        program_.waitForFinished();
    }

    void chatsWithARealModel() {
        SKIP_WITHOUT_REAL_MODEL();
        // Rewarded for repeating itself, the model sings on for thousands of tokens, so no machine finishes early.
        saved(settingsFile(), "[sampling]\ntopK=1\nfrequencyPenalty=-2\n[chat]\nreplyLimit=8000\n"
                              "[engine]\ncontext=8192\nthreads=2\nspeculate=false\n");
        start(PARLOR_PROGRAM);

        press("ctrl+o");
        press("ctrl+l");
        enter(QString::fromStdString(realModel().string()));
        WAIT_UNTIL(logged("Running SmolLM2"));

        enter("Sing with the xylophones:" + QString(" la").repeated(20));
        QVERIFY(keepsChanging(transcriptArea));
        QVERIFY(keepsChanging(speedGaugeArea));
        QVERIFY(keepsChanging(cacheGaugeArea));

        press("ctrl+comma");
        enter("0.35");
        WAIT_UNTIL(logged(R"(goes on from token [1-9]\d* at temperature 0\.35)"));
        // Past the system prompt, a new preset's name and the button that resets the threads.
        for (int presses = 0; presses < 4; ++presses)
            press("Tab");
        enter("1");
        WAIT_UNTIL(logged("Threads: 1"));
        press("ctrl+comma");
        QVERIFY(keepsChanging(cacheGaugeArea));

        xdotool({"mousemove", QString::number(sendButton.x()), QString::number(sendButton.y()), "click", "1"});
        WAIT_UNTIL(logged(R"(was stopped: read [1-9].* wrote [1-9])"));
        QCOMPARE(log().count("Loading "), 1);
        QVERIFY2(!logged("xylophones|la la"), "The log holds what was said");
        quit();
        VERIFY_MENTIONS(contentsOf(chatsFile()), R"("temperature":0.35)");

        start(PARLOR_PROGRAM);
        WAIT_UNTIL(log().count("Running SmolLM2") == 2);
        QCOMPARE(log().count("Threads: 1"), 2);
        quit();
    }

    void opensItsArgument() {
        const QString model = saved(home_->filePath("Модели/模型 #1 100%/é.GGUF"), contentsOf(tinyModelFile()));
        start(PARLOR_PROGRAM, {model});
        WAIT_UNTIL(logged("Running "));
        VERIFY_MENTIONS(log(), model);
        quit();
    }

    void aSecondLaunchHandsOverItsFile() {
        start(PARLOR_PROGRAM);
        const QString model = saved(home_->filePath("模型 #1 100%.gguf"), contentsOf(tinyModelFile()));
        QProcess second;
        second.setProcessEnvironment(environment());
        second.setWorkingDirectory(home_->path());
        second.start(PARLOR_PROGRAM, {QFileInfo(model).fileName()});
        QVERIFY(second.waitForFinished(patienceMs));
        QCOMPARE(second.exitCode(), 0);
        WAIT_UNTIL(logged("Running "));
        VERIFY_MENTIONS(log(), model);
        quit();
    }

    void opensAModelByItsNameInTheLibrary() {
        const QString model = saved(home_->filePath(".lmstudio/models/a/b/Theirs.gguf"), contentsOf(tinyModelFile()));
        start(PARLOR_PROGRAM, {"Theirs"});
        WAIT_UNTIL(logged("Running "));
        VERIFY_MENTIONS(log(), model);

        QProcess second;
        second.setProcessEnvironment(environment());
        second.start(PARLOR_PROGRAM, {"Nobody"});
        QVERIFY(second.waitForFinished(patienceMs));
        QCOMPARE(second.exitCode(), 1);
        VERIFY_MENTIONS(second.readAllStandardError(), "no model in the library has that name");
        quit();
    }

    void aChatSurvivesAKill() {
        start(PARLOR_PROGRAM, {tinyModelFile()});
        WAIT_UNTIL(logged("Running "));
        enter("Plan a picnic");
        WAIT_UNTIL(logged("Reply "));
        program_.kill();
        WAIT_UNTIL(findWindow().isEmpty() && program_.state() == QProcess::NotRunning);

        start(PARLOR_PROGRAM);
        // The first chat's menu, and the fourth item of that and of the formats.
        for (const char* keys : {"ctrl+k", "Down", "space", "Down", "Down", "Down", "Down", "Return", "Down", "Down",
                                 "Down", "Down", "Return", "Return"})
            press(keys);
        const QString exported = home_->filePath("Plan a picnic.json");
        WAIT_UNTIL(QFile::exists(exported));
        VERIFY_MENTIONS(contentsOf(exported), R"("content": "Plan a picnic")");
        quit();
    }

    void whatTheUserWroteIsTheirsAloneAndSurvivesALogout() {
        saved(settingsFile(), "[General]\nversion=1\n[chat]\ndraft=From before\nsystemPrompt=Be a pirate\n");
        const QString api = saved(home_->filePath(".config/parlor/api.ini"), "[api]\nkey=secret\n");
        for (const QString& file : {settingsFile(), api, saved(chatsFile(), "")})
            QVERIFY(QFile::setPermissions(file, QFile::ReadOwner | QFile::WriteOwner | QFile::ReadOther));
        start(PARLOR_PROGRAM);
        press("End");
        xdotool({"type", ", and now"});
        WAIT_UNTIL(contentsOf(chatsFile() + "-wal").contains("From before, and now"));
        program_.terminate();
        QVERIFY(program_.waitForFinished(patienceMs));

        VERIFY_MENTIONS(contentsOf(chatsFile()), "From before, and now");
        VERIFY_MENTIONS(contentsOf(chatsFile()), "Be a pirate");
        QVERIFY(!contentsOf(settingsFile()).contains("before") && !contentsOf(settingsFile()).contains("pirate"));
        for (const QString& path : {settingsFile(), api, chatsFile(), home_->filePath(".config/parlor"),
                                    home_->filePath(".local/share/parlor"), home_->filePath(".cache/parlor")})
            QVERIFY2((QFileInfo(path).permissions() & 0x77) == 0, qPrintable(path));
    }

    /// The window's font has none of these: Syriac, Thaana, Devanagari, Khmer and N'Ko.
    void theLogDoesNotTellInWhichScriptsAChatIs() {
        saved(settingsFile(), "[General]\nversion=1\n[chat]\ndraft=ܫܠܡܐ ދިވެހި नमस्ते សួស្តី ߒߞߏ\n");
        start(PARLOR_PROGRAM, {tinyModelFile()});
        WAIT_UNTIL(logged("Running "));
        press("Return");
        WAIT_UNTIL(logged("Reply "));
        quit();
        VERIFY_MENTIONS(contentsOf(chatsFile()), "नमस्ते");
        QVERIFY2(!logged(R"(script \d)"), qPrintable(log()));
    }

    /// Qt crashes on a file of it that a full disk has cut short.
    void keepsNoCacheOfCompiledQml() {
        start(PARLOR_PROGRAM);
        for (const char* keys : {"ctrl+comma", "ctrl+o", "Escape"})
            press(keys);
        quit();
        QCOMPARE(QDir(home_->filePath(".cache/parlor/qmlcache")).entryList(QDir::Files), QStringList());
    }

    void startsFromItsDesktopEntry() {
        if (QFileInfo(PARLOR_PROGRAM) != QFileInfo(PARLOR_SOURCE_DIR "/build/bin/parlor"))
            QSKIP("The desktop entry starts the program in build/, and this is another build");
        program_.setProcessEnvironment(environment());
        program_.start(PARLOR_SOURCE_DIR "/packaging/desktop-entry", {"add"});
        QVERIFY(program_.waitForFinished(patienceMs));
        QCOMPARE(program_.exitCode(), 0);

        start("gio", {"launch", home_->filePath(".local/share/applications/parlor.desktop"), tinyModelFile()});
        WAIT_UNTIL(logged("Running "));
        QCOMPARE(xdotool({"search", "--onlyvisible", "--class", "^parlor$"}), findWindow());
        quit();
    }
};

QTEST_MAIN(DesktopTest)
#include "desktop_test.moc"
