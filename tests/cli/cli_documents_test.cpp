#include "tests/support/test_data.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>
#include <QtEndian>

using namespace parlor::test;

namespace {

struct Result {
    int status;
    QByteArray out;
    std::string err;
};

/// With no display, and a window system that Qt would fail to start.
Result cli(const QString& arguments, const QByteArray& input = {}) {
    QProcess process;
    process.setEnvironment({"QT_QPA_PLATFORM=none"});
    process.start(PARLOR_CLI, QProcess::splitCommand(arguments));
    process.write(input);
    process.closeWriteChannel();
    const bool ended = process.waitForFinished(300'000) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, process.readAllStandardOutput(),
            process.readAllStandardError().toStdString()};
}

/// The template refuses every message, and quotes it.
std::string sentBy(const QString& arguments, const QByteArray& input = {}) {
    const std::string error = cli("chat model --template quote.jinja " + arguments, input).err;
    const std::size_t start = error.find("<<");
    return start == std::string::npos ? error : error.substr(start + 2, error.rfind(">>") - start - 2);
}

} // namespace

/// `read`, and `chat` with a message, in a folder that holds the sample attachments and the tiny Llama as `model`.
class CliDocumentsTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

private slots:
    void initTestCase() {
        QVERIFY(QDir::setCurrent(folder_.path()));
        std::filesystem::copy(referenceData("models/llama"), "model");
        std::filesystem::copy(referenceData("attachments"), ".");
        writeFile("a.txt", "Tea\r\n");
        writeFile("quote.jinja", "{{ raise_exception('<<' ~ messages[-1].content ~ '>>') }}");
    }

    void readPrintsWhatTheModelGets() {
        const Result result = cli("read excel-1252.csv");
        QCOMPARE(result.out,
                 "<document name=\"excel-1252.csv\">\nName;Price\nCafé;3,50 €\nMüller;4,00 €\n</document>\n");
        VERIFY_CONTAINS(result.err, "Windows-1252");
        QCOMPARE(result.status, 0);
    }

    void aPictureGoesToChatAndToLogits() {
        std::filesystem::copy(referenceData("sighted/gemma3/model.gguf"), "seer.gguf");
        std::filesystem::copy(referenceData("sighted/gemma3/mmproj-F16.gguf"), "tower.gguf");
        std::filesystem::copy(referenceData("pictures/wide.webp"), "wide.webp");
        const QString url = "data:image/webp;base64," + QByteArray::fromStdString(readFile("wide.webp")).toBase64();
        const QJsonArray parts{QJsonObject{{"type", "image_url"}, {"image_url", QJsonObject{{"url", url}}}},
                               QJsonObject{{"type", "text"}, {"text", "What is this?"}}};
        const QJsonObject message{{"role", "user"}, {"content", parts}};
        const QByteArray messages = QJsonDocument(QJsonArray{message}).toJson();
        const Result logits = cli("logits seer.gguf --projector tower.gguf --exact --messages - --out -", messages);
        // Transformers' last row is that of the prompt's last token.
        const std::string expected = readFile(referenceData("sighted/gemma3/wide.f32"));
        const auto last = [](const auto& bytes) { return qFromUnaligned<float>(bytes.data() + bytes.size() - 4); };
        QCOMPARE(logits.status, 0);
        QCOMPARE_LT(std::abs(last(logits.out) - last(expected)), 1e-3);

        const QString replying = " seer.gguf --projector tower.gguf --exact --temperature 0 --max-tokens 8 ";
        const Result attached = cli("chat" + replying + "--attach wide.webp \"What is this?\"");
        QCOMPARE(attached.status, 0);
        QCOMPARE(attached.out, cli("generate" + replying + "--messages -", messages).out);
        VERIFY_CONTAINS(cli("chat seer.gguf --attach wide.webp Hello").err, "cannot see pictures");
        VERIFY_CONTAINS(cli("read wide.webp").err, "It is a picture");
    }

    void readSaysWhatWasLeftOut() {
        VERIFY_CONTAINS(cli("read partly_scanned.pdf").err, "Page 2 has no text");
        const Result result = cli("read features.docx --json");
        VERIFY_CONTAINS(result.err, "features.docx: Left out: 1 picture");
        QCOMPARE(QJsonDocument::fromJson(result.out)["left_out"][0]["kind"], "picture");
    }

    void readTakesAnyFormatFromAPipe() {
        for (const std::string name : {"homework.docx", "paper.pdf", "notepad-utf16.txt"}) {
            QFile file(name.c_str());
            QVERIFY(file.open(QIODevice::ReadOnly));
            const Result piped = cli("read -", file.readAll());
            QCOMPARE(piped.status, 0);
            QCOMPARE(piped.out, cli("read " + file.fileName()).out.replace(name.c_str(), "standard input"));
        }
    }

    void aFileThatCannotBeReadIsNamed() {
        for (const auto& [command, message] :
             std::map<QString, std::string>{{"read locked.pdf", "locked.pdf: It is protected by a password"},
                                            {"read model", "model: It is a folder"},
                                            {"read -", "Standard input: It is empty"},
                                            {"chat model Hi --attach none.txt", "none.txt: There is no such file"}}) {
            const Result result = cli(command);
            VERIFY_CONTAINS(result.err, message);
            QCOMPARE(result.status, 1);
            QCOMPARE(result.out, "");
        }
    }

    void filesAndPipedTextGoBeforeTheMessage() {
        const std::string file = "<document name=\"a.txt\">\nTea\n</document>\n\n";
        const std::string piped = "<document name=\"standard input\">\nOne\nTwo\n</document>\n\n";
        QCOMPARE(sentBy("Why"), "Why");
        QCOMPARE(sentBy("Why", "One\nTwo\n"), piped + "Why");
        QCOMPARE(sentBy("--attach a.txt Why", "One\nTwo\n"), file + piped + "Why");
        QCOMPARE(sentBy("Why --attach - --attach a.txt", "One\nTwo\n"), piped + file + "Why");
        QCOMPARE(sentBy("--attach a.txt", "Why\nHow\n"), file + "Why");
    }

    void aMessageIsAnsweredOnce() {
        const QString options = " --exact --temperature 0 --max-tokens 5";
        const QJsonArray messages{
            QJsonObject{{"role", "user"}, {"content", "<document name=\"standard input\">\nA\nB\n</document>\n\né"}}};
        const Result result = cli("chat model é" + options, "A\nB\n");
        QCOMPARE(result.status, 0);
        QCOMPARE(result.out, cli("generate model --messages -" + options, QJsonDocument(messages).toJson()).out);
    }

    void theContextIsRaisedForALongMessage() {
        std::filesystem::copy("model", "roomy");
        QFile file("model/config.json");
        QVERIFY(file.open(QIODevice::ReadOnly));
        QJsonObject config = QJsonDocument::fromJson(file.readAll()).object();
        config["max_position_embeddings"] = 32768;
        writeFile("roomy/config.json", QJsonDocument(config).toJson().toStdString());
        const Result result = cli("chat roomy Why --max-tokens 1 -t 1", QByteArray(9000, '7'));
        VERIFY_CONTAINS(result.err, "the context is raised");
        QVERIFY(result.err.find("forgotten") == std::string::npos);
        QCOMPARE(result.status, 0);
    }

    void aMessageThatDoesNotFitIsRefused() {
        const Result small = cli("chat model Why --context 32 --attach a.txt");
        VERIFY_CONTAINS(small.err, "the context holds 32");
        QCOMPARE(small.status, 1);
        QCOMPARE(small.out, "");
        const Result large = cli("chat model Why", QByteArray("Tea at noon. ").repeated(20'000));
        VERIFY_CONTAINS(large.err, "was trained for");
        QCOMPARE(large.status, 1);
    }
};

QTEST_GUILESS_MAIN(CliDocumentsTest)
#include "cli_documents_test.moc"
