// What is particular to Windows. This program is also its own child: see main().

#include "app/library/core/discovery.h"
#include "app/library/core/library_settings.h"
#include "app/library/core/model_names.h"
#include "app/storage/paths.h"
#include "app/system/child_program.h"
#include "app/tools/mcp/launch.h"
#include "engine/session/engine.h"
#include "tests/app/temporary_home.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>
#include <QUrl>
#include <QtEndian>

#include <windows.h>

using namespace parlor::app;
using namespace parlor::test;

namespace {

QString ownProgram() {
    return QDir::toNativeSeparators(QCoreApplication::applicationFilePath());
}

QByteArray outputOf(QProcess& process, const QByteArray& input = {}) {
    process.start();
    process.write(input);
    process.closeWriteChannel();
    process.waitForFinished(patienceMs);
    return process.exitCode() == 0 ? process.readAllStandardOutput() : "Failed: " + process.readAllStandardError();
}

QByteArray cli(const QStringList& arguments, const QByteArray& input = {}) {
    QProcess process;
    setCommand(process, PARLOR_CLI, arguments);
    return outputOf(process, input);
}

} // namespace

class PortTest : public QObject {
    Q_OBJECT

    /// Below, since moc stumbles over them.
    static QStringList awkwardArguments();

private slots:
    void aBatchFileGetsEachArgumentAsText() {
        const TemporaryHome home;
        // As npx.cmd hands them on.
        home.put("Program Files & more/npx.cmd", "\"" + ownProgram().toUtf8() + "\" --echo %*\r\n");
        home.put("Program Files & more/npx", "#!/bin/sh\n");
        for (const QString& command : {QString("npx"), home.filePath("Program Files & more\\npx")}) {
            QProcess process;
            mcp::Entry entry;
            entry.command = command;
            entry.arguments = awkwardArguments();
            entry.environment["PATH"] = home.filePath("Program Files & more;") + qEnvironmentVariable("PATH");
            mcp::prepareLaunch(process, entry);
            const ChildGroup group(process);
            const QByteArray output = outputOf(process);
            QVERIFY2(QJsonDocument::fromJson(output).toVariant().toStringList() == awkwardArguments(),
                     output.constData());
            entry.arguments = {"a\necho b"};
            VERIFY_CONTAINS(errorFrom([&] { mcp::prepareLaunch(process, entry); }), "line break");
        }
    }

    void aGroupEndsWithAllThatItStarted() {
        QProcess child;
        auto group = std::make_unique<ChildGroup>(child);
        child.start(ownProgram(), {"--spawn"});
        QVERIFY(child.waitForReadyRead(patienceMs));
        HANDLE grandchild = OpenProcess(SYNCHRONIZE, FALSE, child.readAll().toUInt());
        QVERIFY(grandchild != nullptr);
        QCOMPARE(WaitForSingleObject(grandchild, 200), DWORD{WAIT_TIMEOUT});
        group.reset();
        QCOMPARE(WaitForSingleObject(grandchild, patienceMs), WAIT_OBJECT_0);
        CloseHandle(grandchild);
        QVERIFY(child.waitForFinished(patienceMs));
    }

    void otherAppsModelsAreFoundAndOpenUnderTheirNames() {
        const TemporaryHome home;
        qunsetenv("OLLAMA_MODELS");
        home.putModel(".lmstudio/models/owner/Tiny-GGUF/Tiny-Q4_K_M.gguf");
        home.putModel("AppData/Roaming/Jan/data/llamacpp/models/Jan-nano/model.gguf");
        home.put("AppData/Roaming/Jan/data/llamacpp/models/Jan-nano/model.yml", "");
        home.putModel("AppData/Local/llama.cpp/cached.gguf");
        home.put(".ollama/models/manifests/registry.ollama.ai/library/tiny/1b",
                 R"({"layers": [{"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:aa"}]})");
        home.putModel(".ollama/models/blobs/sha256-aa");
        QStringList found;
        for (const FoundModel& model : discoverModels(placesToLook(LibrarySettings())).models)
            found << model.source + ": " + model.name;
        QCOMPARE(found,
                 (QStringList{"llama.cpp: cached", "Jan: Jan-nano", "LM Studio: Tiny-Q4_K_M", "Ollama: tiny:1b"}));
        QCOMPARE(parlor::ModelFile(locateModel("Jan-nano")).info().name, "Jan-nano");
        QCOMPARE(toQString(locateModel("tiny:1b")), home.filePath(".ollama/models/blobs/sha256-aa"));
    }

    void theCommandLineGivesTransformersLogitsFromAnyFolder_data() {
        QTest::addColumn<QString>("folder");
        QTest::newRow("Unicode") << "Модели é";
        QTest::newRow("long") << "Модели é" + QString("/a folder with a long name").repeated(12);
    }

    void theCommandLineGivesTransformersLogitsFromAnyFolder() {
        QFETCH(QString, folder);
        const TemporaryHome home;
        for (const QFileInfo& file : QDir(tinyModelFolder()).entryInfoList({"*.json", "*.safetensors"}))
            home.put(folder + u'/' + file.fileName(), contentsOf(file.filePath()));
        const QJsonDocument cases = QJsonDocument::fromJson(contentsOf(toQString(referenceData("cli/cases.json"))));
        const QVariantList tokens = cases["completion"]["prompt_tokens"].toArray().toVariantList().first(5);
        const QString model = QDir::toNativeSeparators(home.filePath(folder));
        QCOMPARE(cli({"logits", model, "--tokens", "-", "--out", model + "\\é.npy", "--exact"},
                     QJsonDocument::fromVariant(tokens).toJson()),
                 "");

        constexpr qsizetype header = 128;
        const QByteArray actual = contentsOf(model + "/é.npy");
        const QByteArray expected = contentsOf(toQString(referenceData("cli/logits.npy")));
        QCOMPARE(actual.size(), expected.size());
        float largest = 0;
        float error = 0;
        for (qsizetype at = header; at < actual.size(); at += sizeof(float)) {
            const auto wanted = qFromUnaligned<float>(expected.constData() + at);
            largest = std::max(largest, std::abs(wanted));
            error = std::max(std::abs(qFromUnaligned<float>(actual.constData() + at) - wanted), error);
        }
        QVERIFY(error <= 1e-4 * largest);
    }

    void aPortThatIsInUseIsRefused() {
        QProcess first;
        auto group = std::make_unique<ChildGroup>(first);
        first.start(PARLOR_CLI, {"serve", tinyModelFolder(), "--port", "0"});
        while (!first.canReadLine())
            QVERIFY(first.waitForReadyRead(patienceMs));
        const QString port = QString::number(QUrl(first.readLine().trimmed()).port());
        VERIFY_CONTAINS(cli({"serve", tinyModelFolder(), "--port", port}).toStdString(), "another program is using");
        group.reset();
        QVERIFY(first.waitForFinished(patienceMs));
    }

    void anOldNameOfATimeZoneIsKnown() {
        VERIFY_CONTAINS(cli({"tools", "--call", "current_time", "{\"timezone\": \"Asia/Calcutta\"}"}).toStdString(),
                        "05:30");
    }

    void aDocumentIsReadFromAPipe() {
        const QByteArray pdf = contentsOf(toQString(referenceData("attachments/filled-form.pdf")));
        VERIFY_CONTAINS(cli({"read", "-"}, pdf).toStdString(), "Grey Heron");
    }

    void theStandardStreamsCarryBytesAsTheyAre() {
        const TemporaryHome home;
        const QString layout = home.put("quote.jinja", "{{ messages[0].content }}");
        // Windows' C library would end a file at Ctrl+Z, and add a return to each line.
        const QByteArray messages = R"([{"role": "user", "content": "é\n模型\r\n\u001a."}])";
        QCOMPARE(cli({"template", tinyModelFolder(), "--template", layout, "--messages", "-"}, messages),
                 "é\n模型\r\n\x1a.");
    }
};

QStringList PortTest::awkwardArguments() {
    return {"-y",          "@scope/server@1.2",  "two words",        "",       "Модели é",
            "a&echo b",    "a|b>c<d^e(f)",       "%PATH% 100%",      "!PATH!", R"(C:\My Files\)",
            R"(say "hi")", R"(x" & echo y & ")", R"({"a": "b\"c"})", "a=b,c;d"};
}

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    // As the C library reads them, which is also how Node and Python do.
    const QStringList arguments(argv, argv + argc);
    const QString part = arguments.value(1);
    if (part == "--echo")
        return std::fputs(QJsonDocument::fromVariant(arguments.mid(2)).toJson().constData(), stdout) < 0;
    if (qint64 id = 0; part == "--spawn" && QProcess::startDetached(ownProgram(), {"--wait"}, {}, &id)) {
        std::fputs(QByteArray::number(id).constData(), stdout);
        std::fflush(stdout);
    }
    if (part == "--spawn" || part == "--wait") {
        Sleep(2 * patienceMs);
        return 0;
    }
    PortTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "port_test.moc"
