#include "tests/app/temporary_home.h"
#include "tests/cli/terminal.h"

#include <QRegularExpression>
#include <QStandardPaths>

using namespace parlor::test;

/// Tab, pressed in the real shells.
class CliCompletionTest : public QObject {
    Q_OBJECT

    TemporaryHome home_;

    static QStringList linesFrom(const QStringList& arguments) {
        QProcess process;
        process.start(PARLOR_CLI, arguments);
        process.waitForFinished();
        return QString::fromUtf8(process.readAllStandardOutput()).split(u'\n', Qt::SkipEmptyParts);
    }

    static QStringList offersAfter(const QStringList& words) {
        return linesFrom(QStringList{"__complete"} + words).replaceInStrings(QRegularExpression("\t.*"), "");
    }

private slots:
    void initTestCase() {
        home_.putModel(".lmstudio/models/a/b/Big Tern.gguf");
        home_.putModel(".ollama/models/blobs/sha256-01");
        home_.put(".ollama/models/manifests/registry.ollama.ai/library/wren/1b",
                  R"({"layers": [{"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:01"}]})");
        home_.put("my notes/día one.txt", "");
        // It shows the words that a line comes to, and leaves completing to the real program.
        const QString program =
            home_.put("bin/parlor-cli", "#!/bin/sh\n"
                                        "[ \"$1\" = __complete ] && exec '" PARLOR_CLI "' \"$@\"\n"
                                        "printf 'Ran '; printf '<%s>' \"$@\"; echo ' to its end'\n");
        QVERIFY(QFile::setPermissions(program, QFile::ReadOwner | QFile::ExeOwner));
        // Or fish would start to make them from all the manuals.
        QVERIFY(QDir(home_.path()).mkpath(".local/share/fish/generated_completions"));
        QVERIFY(QDir::setCurrent(home_.path()));
    }

    void tabFinishesTheWord_data() {
        QTest::addColumn<QStringList>("shell");
        QTest::addColumn<QString>("setUp");
        const QString source = "source '" PARLOR_COMPLETIONS "/parlor-cli.";
        QTest::newRow("bash") << QStringList{"bash", "--norc"} << source + "bash'";
        QTest::newRow("zsh") << QStringList{"zsh", "-f"} << source + "zsh'";
        QTest::newRow("zsh, installed") << QStringList{"zsh", "-f"}
                                        << "cp '" PARLOR_COMPLETIONS "/parlor-cli.zsh' bin/_parlor-cli; "
                                           "fpath+=(~/bin); autoload compinit; compinit -u -D";
        QTest::newRow("fish") << QStringList{"fish", "--private"} << source + "fish'";
    }
    void tabFinishesTheWord() {
        QFETCH(const QStringList, shell);
        QFETCH(const QString, setUp);
        QVERIFY2(!QStandardPaths::findExecutable(shell.first()).isEmpty(), "packaging/test installs the shells");
        Terminal terminal("/usr/bin/env", QStringList{"HOME=" + home_.path(), "LC_ALL=C.UTF-8", "TERM=dumb",
                                                      "OLLAMA_MODELS=" + home_.filePath(".ollama/models"),
                                                      "PATH=" + home_.filePath("bin:") + qEnvironmentVariable("PATH")} +
                                              shell);
        terminal.type((setUp + "; parlor-cli\n").toUtf8());
        QVERIFY(!terminal.readThrough(" to its end").empty());
        const std::string notes = "my notes/día one.txt>";
        const std::vector<std::pair<std::string, std::string>> cases{
            {"parlor-cli perp\t", "<perplexity>"},
            {"~/bin/parlor-cli chat m --temper\t", "<chat><m><--temperature>"},
            {"parlor-cli chat m --kv q\t", "<chat><m><--kv><q8_0>"},
            {"parlor-cli chat m --kv=q\t", "<chat><m><--kv=q8_0>"},
            {"parlor-cli chat --exact -t 2 Bi\t", "<chat><--exact><-t><2><Big Tern>"},
            {"parlor-cli chat Big\\ T\t", "<chat><Big Tern>"},
            {"parlor-cli chat 'Big T\t", "<chat><Big Tern>"},
            {"parlor-cli chat wr\t", "<chat><wren:1b>"},
            {"parlor-cli chat m --draft wren:\t", "<chat><m><--draft><wren:1b>"},
            {"parlor-cli inspect my\td\t", "<inspect><" + notes},
            {"parlor-cli tokenize \"Big Tern\" \"my notes/dí\t", "<tokenize><Big Tern><" + notes},
            {"parlor-cli chat m --attach=my\td\t", "<chat><m><--attach=" + notes},
            {"parlor-cli read ~/my\td\t", "<read><" + home_.path().toStdString() + '/' + notes},
            {"parlor-cli chat m --system my\t", "<chat><m><--system><my>"},
        };
        for (const auto& [keys, words] : cases) {
            terminal.type(keys + '\n');
            QVERIFY2(!terminal.readThrough("Ran ").empty(), keys.c_str());
            QCOMPARE(QString::fromStdString(terminal.readThrough(" to its end")),
                     QString::fromStdString(words + " to its end"));
        }
        terminal.type("exit 0\n");
        QCOMPARE(terminal.exitStatus(), 0);
    }

    void whatTheHelpListsIsOffered() {
        const QStringList commands = offersAfter({""}).mid(1);
        QVERIFY(commands.contains("chat") && commands.contains("rm"));
        for (const QString& command : commands) {
            QStringList listed;
            for (const QString& line : linesFrom({command, "--help"}))
                if (const auto names = QRegularExpression("^ {2,4}(-[a-z-]+)(?:, *(--[a-z-]+))?").match(line);
                    names.hasMatch())
                    listed << names.capturedTexts().mid(1);
            QStringList offered = offersAfter({command, "-"}).mid(1);
            listed.removeDuplicates();
            listed.sort();
            offered.sort();
            QCOMPARE(offered, listed);
        }
    }

    void aValueIsOfferedOnlyWhereItBelongs() {
        const QStringList models{"files", "Big Tern", "wren:1b"};
        QCOMPARE(offersAfter({"template", "--messages", "-", ""}), models);
        QCOMPARE(offersAfter({"embed", "--as=query", "--", "-"}), models);
        QCOMPARE(offersAfter({"embed", "m", "--as", ""}), (QStringList{"words", "passage", "query"}));
        QCOMPARE(offersAfter({"generate", "m", "--prompt-file", ""}), QStringList{"files"});
        for (const QStringList& words : QList<QStringList>{
                 {"pull", ""}, {"rm", ""}, {"chat", "m", ""}, {"tools", "--call", "a", ""}, {"nothing", ""}})
            QCOMPARE(offersAfter(words), QStringList{"words"});
    }
};

QTEST_GUILESS_MAIN(CliCompletionTest)
#include "cli_completion_test.moc"
