#include "tests/cli/terminal.h"
#include "tests/support/test_data.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <QTest>
#include <QtEndian>

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>

using namespace parlor::test;

namespace {

struct Result {
    int status;
    QByteArray out;
    std::string err;

    /// The one value on standard output; or else the error, for a comparison to show.
    QJsonValue json() const {
        const QJsonArray values = QJsonDocument::fromJson('[' + out + ']').array();
        return values.size() == 1 ? values[0] : QJsonValue(QString::fromStdString(err));
    }
};

Result run(const QString& program, const QStringList& arguments, const QByteArray& input = {},
           const std::function<void()>& inChild = nullptr) {
    QProcess process;
    process.setChildProcessModifier(inChild);
    process.start(program, arguments);
    process.write(input);
    process.closeWriteChannel();
    const bool ended = process.waitForFinished(300'000) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, process.readAllStandardOutput(),
            process.readAllStandardError().toStdString()};
}

Result cli(const QString& arguments, const QByteArray& input = {}) {
    return run(PARLOR_CLI, QProcess::splitCommand(arguments), input);
}

QByteArray toJson(const QJsonValue& array) {
    return QJsonDocument(array.toArray()).toJson();
}

/// Waits for the editor, which is ready for keys once it has written its prompt.
bool awaitPrompt(Terminal& terminal) {
    return !terminal.readThrough("\033[?2004h").empty() && !terminal.readThrough("> ").empty();
}

} // namespace

/// parlor-cli from outside, in a folder that holds the tiny Llama as `model` and the inputs of cli/cases.json.
class CliTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        QVERIFY(QDir::setCurrent(folder_.path()));
        std::filesystem::copy(referenceData("models/llama"), "model");
        writeFile("text.txt", expected_["text"].toString().toStdString());
        writeFile("messages.json", toJson(expected_["messages"]).toStdString());
        writeFile("tokens.json", toJson(expected_["completion"]["prompt_tokens"]).toStdString());
        writeFile("quote.jinja", "{{ raise_exception('Sent ' ~ (messages[-1].content | tojson) ~ ' alone') }}");
    }

    void generateGivesTransformersGreedyTokens_data() {
        QTest::addColumn<QString>("input");
        QTest::addColumn<QString>("reference");
        QTest::newRow("prompt") << "model --prompt \"" + expected_["text"].toString() + '"' << "completion";
        QTest::newRow("tokens") << "model/config.json --tokens tokens.json --batch 7" << "completion";
        QTest::newRow("messages") << "model/model.gguf --messages messages.json -t 3" << "chat";
        QTest::newRow("standard input") << "model --messages -" << "chat";
    }
    void generateGivesTransformersGreedyTokens() {
        QFETCH(QString, input);
        QFETCH(QString, reference);
        const QString command = "generate --exact --temperature 0 --max-tokens 12 --ignore-eos " + input;
        const QJsonValue reply = cli(command + " --json", toJson(expected_["messages"])).json();
        for (const char* field : {"prompt_tokens", "tokens", "text"})
            QCOMPARE(reply[field], expected_[reference][field]);
        QCOMPARE(reply["stop_reason"], "length");
        QCOMPARE_GE(reply["drafted_tokens"].toInt(-1), reply["accepted_tokens"].toInt());
        QVERIFY(reply["prefill_tokens_per_second"].toDouble() > 0 && reply["decode_tokens_per_second"].toDouble() > 0);

        const Result plain = cli(command, toJson(expected_["messages"]));
        QCOMPARE(plain.status, 0);
        QCOMPARE(plain.out, reply["text"].toString().toUtf8() + '\n');
    }

    void generateGivesTheSameTextWithDrafts() {
        const QString command = "generate model --exact --seed 1 --max-tokens 60 --ignore-eos --prompt Hello --json ";
        const QJsonValue plain = cli(command + "--speculate off").json();
        QCOMPARE(plain["drafted_tokens"], 0);
        const QJsonValue drafted = cli(command + "--draft model").json();
        QCOMPARE(drafted["tokens"], plain["tokens"]);
        QCOMPARE_GT(drafted["accepted_tokens"].toInt(), 0);
    }

    void aLowLimitOnLockedMemoryIsExplainedAndTheModelRuns() {
#ifdef PARLOR_SANITIZED
        QSKIP("A sanitizer ignores mlock");
#endif
        const auto generateWithin = [](rlim_t soft, rlim_t hard) {
            const QString command = "generate model --mlock --exact --temperature 0 --max-tokens 12 --ignore-eos "
                                    "--messages messages.json --json";
            return run(PARLOR_CLI, command.split(' '), {}, [limit = rlimit{soft, hard}] {
                setrlimit(RLIMIT_MEMLOCK, &limit);
                prctl(PR_CAPBSET_DROP, CAP_IPC_LOCK); // No limit would hold root.
            });
        };
        for (const rlim_t limit : {0, 8192}) {
            const Result limited = generateWithin(limit, limit);
            QCOMPARE(limited.json()["tokens"], expected_["chat"]["tokens"]);
            for (const char* part :
                 {"not locked", "RLIMIT_MEMLOCK", limit == 0 ? "is 0 bytes" : "is 8 kB", "limits.conf"})
                VERIFY_CONTAINS(limited.err, part);
        }
        const Result raised = generateWithin(0, 1 << 22);
        QCOMPARE(raised.json()["tokens"], expected_["chat"]["tokens"]);
        QCOMPARE(raised.err.find("locked"), std::string::npos);
    }

    void passkeyFillsTheContextAndReportsMisses() {
        const QJsonValue report = cli("passkey model --context 500 --depths 3 --json").json();
        QCOMPARE(report["context"], 500);
        QCOMPARE(report["found"], 0); // The weights are random.
        QList<double> depths;
        QSet<int> keys;
        for (const QJsonValue trial : report["trials"].toArray()) {
            depths << trial["depth"].toDouble();
            keys << trial["key"].toInt();
            QCOMPARE(trial["found"], false);
            QCOMPARE_GT(trial["prompt_tokens"].toInt(), 420);
            QCOMPARE_LE(trial["prompt_tokens"].toInt(), 500 - 16);
        }
        QCOMPARE(depths, (QList<double>{0, 0.5, 1}));
        QCOMPARE(keys.size(), 3);

        const Result tooShort = cli("passkey model --context 64");
        QCOMPARE(tooShort.status, 1);
        VERIFY_CONTAINS(tooShort.err, "too short to hide a pass key in. Give --context");
    }

    void aRealModelFindsThePasskey() {
        SKIP_WITHOUT_REAL_MODEL();
        const Result result = run(
            PARLOR_CLI, {"passkey", QString::fromStdString(realModel().string()), "--context", "256", "--depths", "2"});
        QCOMPARE(result.status, 0);
        VERIFY_CONTAINS(result.out.toStdString(), "Found 2 of 2 in a context of 256 tokens");
    }

    void generateLeavesOutTheEndToken() {
        const QJsonArray greedy = expected_["completion"]["tokens"].toArray();
        std::filesystem::copy("model", "ending");
        writeFile("ending/generation_config.json", R"({"eos_token_id": )" + std::to_string(greedy[1].toInt()) + "}");
        const QString command = "generate ending --tokens tokens.json --exact --temperature 0 --max-tokens 12 --json";
        const QJsonValue reply = cli(command).json();
        QCOMPARE(reply["tokens"], QJsonArray{greedy[0]});
        QCOMPARE(reply["stop_reason"], "end");
        QCOMPARE(cli(command + " --ignore-eos").json()["tokens"], greedy);
    }

    void everySamplingOptionCounts() {
        const auto tokens = [](const QString& options) {
            return cli("generate model --prompt Hi --max-tokens 60 --context 16 --ignore-eos --json " + options)
                .json()["tokens"]
                .toArray();
        };
        const QJsonArray seeded = tokens("--seed 1");
        QCOMPARE(seeded.size(), 60);
        QCOMPARE(tokens("--seed 1"), seeded);
        QVERIFY(tokens("--seed 18446744073709551615") != seeded);
        QVERIFY(tokens("") != tokens(""));

        const QJsonArray greedy = tokens("--temperature 0");
        for (const char* option : {"--top-k 1", "--top-p 0", "--min-p 1"})
            QCOMPARE(tokens(option), greedy);
        for (const QString penalty : {"--repeat-penalty 50", "--presence-penalty 50", "--frequency-penalty 50"}) {
            const QVariantList penalized = tokens("--temperature 0 " + penalty).toVariantList();
            QVERIFY(penalized != greedy.toVariantList() && penalized.size() == 60);
            QCOMPARE(tokens("--temperature 0 --repeat-last-n 0 " + penalty), greedy);
        }
    }

    void logitsAreANumPyFile() {
        QJsonArray tokens = expected_["completion"]["prompt_tokens"].toArray();
        while (tokens.size() > 5)
            tokens.removeLast();
        const Result result = cli("logits model --tokens - --out out.npy --exact", toJson(tokens));
        QCOMPARE(result.status, 0);
        QCOMPARE(result.out, "");

        constexpr std::size_t header = 128;
        const std::string actual = readFile("out.npy");
        const std::string expected = readFile(referenceData("cli/logits.npy"));
        QCOMPARE(actual.substr(0, header), expected.substr(0, header));
        QCOMPARE(actual.size(), expected.size());
        float largest = 0;
        float error = 0;
        for (std::size_t at = header; at < actual.size(); at += sizeof(float)) {
            const auto wanted = qFromUnaligned<float>(&expected[at]);
            largest = std::max(largest, std::abs(wanted));
            error = std::max(std::abs(qFromUnaligned<float>(&actual[at]) - wanted), error);
        }
        QVERIFY(error <= 1e-4 * largest);

        QCOMPARE(cli("logits model --tokens - --out out.npy", "[301]").status, 1);
        QCOMPARE(readFile("out.npy"), actual);
    }

    void tokenizeNeedsOnlyAVocabulary() {
        for (const std::string name : {"tokenizer.json", "tokenizer_config.json"})
            writeFile("vocabulary/" + name, readFile("model/" + name));
        const QJsonValue ids = expected_["completion"]["prompt_tokens"];
        QCOMPARE(cli("tokenize vocabulary text.txt --json").json(), ids);
        QCOMPARE(
            cli("tokenize model/model.gguf - --json", "\xEF\xBB\xBF" + expected_["text"].toString().toUtf8()).json(),
            ids);
        QCOMPARE(cli("tokenize model - --json").json(), QJsonArray());
        QCOMPARE(cli("tokenize model text.txt").out,
                 QVariant(ids.toArray().toVariantList()).toStringList().join(' ').toUtf8() + '\n');
    }

    void templatePrintsTheRenderingAlone() {
        QCOMPARE(cli("template model --messages messages.json").out, expected_["rendered"].toString().toUtf8());
        QCOMPARE(cli("template model --messages messages.json --json").json(), expected_["rendered"]);
        const QByteArray own = "{{ bos_token }}{{ messages[0].content }}{{ enable_thinking }}{{ mood }}{{ eos_token }}";
        QCOMPARE(cli("template --template - --bos <s> --eos </s> --messages messages.json", own).out,
                 "<s>Be brief.</s>");
        QCOMPARE(run(PARLOR_CLI,
                     {"template", "model", "--template", "-", "--messages", "messages.json", "--thinking", "off",
                      "--template-variables", R"({"mood": 3})"},
                     own)
                     .out,
                 "<|im_start|>Be brief.False3<|im_end|>");
    }

    void perplexityEqualsTransformers() {
        const QJsonValue result = cli("perplexity model text.txt --exact --json").json();
        QCOMPARE(result["tokens"].toInt(), expected_["completion"]["prompt_tokens"].toArray().size() - 1);
        QVERIFY(std::abs(result["perplexity"].toDouble() / expected_["perplexity"].toDouble() - 1) < 1e-4);
    }

    void benchSkipsASizeOfZero() {
        const QJsonValue prompt = cli("bench model -p 20 -n 0 -d 5 -r 2 --kernels blas --profile --json").json();
        QCOMPARE(prompt["kernels"], "blas");
        QVERIFY(prompt["prefill_tokens_per_second"].toDouble() > 0);
        QCOMPARE(prompt["decode_tokens_per_second"], 0);
        const QJsonValue decoding = cli("bench model -p 0 -n 4 -t 3 --quantize q8_0 --kv f32 --json").json();
        QCOMPARE(decoding["threads"], 3);
        QCOMPARE(decoding["prefill_tokens_per_second"], 0);
        QVERIFY(decoding["decode_tokens_per_second"].toDouble() > 0);
    }

    void benchDecodesSeveralTokensAndSequencesInACall() {
        VERIFY_CONTAINS(cli("bench model -p 0 -n 7 -d 5 -r 1 --step 3 --parallel 4").out.toStdString(),
                        "3 tokens a call, over 4 sequences");
        const QJsonValue together = cli("bench model -p 0 -n 4 -r 1 --parallel 2 --json").json();
        QVERIFY(together["decode_tokens_per_second"].toDouble() > 0);
        QCOMPARE(together["device"], "cpu");
        QCOMPARE(cli("bench model --parallel 0").status, 2);
        VERIFY_CONTAINS(cli("bench model --step 8 --parallel 100").err, "at most 512");
    }

    void generateSaysWhatItForgot() {
        const QJsonValue reply =
            cli("generate model --prompt hello --context 16 --max-tokens 40 --ignore-eos --json").json();
        QCOMPARE(reply["context"], 16);
        QCOMPARE(reply["forgotten_tokens"].toInt(), reply["prompt_tokens"].toArray().size() + 40 - 16);
    }

    void inspectSaysWhetherAModelRuns() {
        const QJsonValue model = cli("inspect model/model.gguf --context 1024 --kv f32 --json").json();
        QCOMPARE(model["runs"], true);
        QCOMPARE(model["architecture"], "llama");
        QCOMPARE(model["weight_type"], "BF16");
        QCOMPARE(model["vocabulary"], 301);
        // Keys and values of two heads of 16, in two layers, and a little room to stage a batch.
        constexpr int entries = 1024 * 2 * 2 * 16 * 2 * 4;
        QVERIFY(model["cache_bytes"].toInt() >= entries && model["cache_bytes"].toInt() < 1.5 * entries);
        VERIFY_CONTAINS(cli("inspect model").out.toStdString(), "Yes: it needs");

        const QJsonValue vast = cli("inspect model --context 1000000000 --json").json();
        QCOMPARE(vast["runs"], false);
        VERIFY_CONTAINS(vast["reason"].toString().toStdString(), "for its cache");

        const Result refusal = cli("inspect text.txt --json");
        QCOMPARE(refusal.status, 1);
        QCOMPARE(refusal.json()["runs"], false);
        VERIFY_CONTAINS(refusal.json()["reason"].toString().toStdString(), "text.txt is not a model");
    }

    void badInputIsNamedWithStatusOne_data() {
        QTest::addColumn<QByteArray>("contents");
        QTest::addColumn<QByteArray>("message");
        const auto add = [](const char* command, const QByteArray& contents, const QByteArray& message) {
            QTest::addRow("%s # %s", command, message.data()) << contents << message;
        };
        add("chat none.gguf", "", "none.gguf does not exist");
        add("bench bad", "GGUF", "bad is incomplete");
        add("generate model --messages none", "", "none cannot be read: No such file");
        add("generate model --messages model", "", "model is a folder");
        add("generate model --messages bad", "[{", "bad is not valid JSON");
        add("generate model --messages bad", "{}", "bad must hold a JSON array");
        add("generate model --messages bad", "[]", "bad holds no messages");
        add("generate model --messages -", R"([{"role": "user"}])", R"(Standard input: message 1 needs a "content")");
        add("generate model --tokens bad", "[1, -1]", "bad: item 2 is not a token id");
        add("generate model --tokens bad", "[4294967297]", "bad: item 1 is not a token id");
        add("generate model --tokens bad", "[1, 2, 18446744073709551615]", "bad: item 3 is not a token id");
        add("generate model --tokens bad", "[1, 301]", "bad: the token 301 is outside");
        add("generate model --messages messages.json --template bad", "{% if %}", "template bad:");
        add("generate model --prompt a --context 1000000000 --kv f32", "", "Choose a shorter context");
        add("logits model --tokens bad --out out.npy", "[301]", "bad: the token 301 is outside");
        add("logits model --tokens tokens.json --out none/out.npy", "", "none/out.npy could not be written");
        add("logits model --tokens tokens.json --out /dev/full", "", "No space left");
        add("tokenize model bad", "caf\xE9", "bad: ");
        add("perplexity model -", "a", "Standard input is too short");
        add("template --template bad --messages messages.json", "{#", "template bad:");
        add("template model --template bad --messages messages.json", "", "bad is empty");
    }
    void badInputIsNamedWithStatusOne() {
        QFETCH(QByteArray, contents);
        QFETCH(QByteArray, message);
        writeFile("bad", contents.toStdString());
        const Result result = cli(QString(QTest::currentDataTag()).section('#', 0, 0), contents);
        VERIFY_CONTAINS(result.err, message.toStdString());
        QCOMPARE(result.status, 1);
        QCOMPARE(result.out, "");
    }

    void wrongUsageHasStatusTwo() {
        const std::map<QString, std::string> usages{{"", "generate"},
                                                    {"converse model", "converse"},
                                                    {"chat", "MODEL"},
                                                    {"generate model", "--prompt"},
                                                    {"generate model --prompt a --tokens tokens.json", "--tokens"},
                                                    {"generate model --prompt a --colour", "--colour"},
                                                    {"generate model --prompt a --temperature 0,5", "--temperature"},
                                                    {"generate model --prompt a --seed -1", "--seed"},
                                                    {"logits model --tokens tokens.json", "--out"},
                                                    {"template --messages messages.json", "--template"},
                                                    {"bench model -t 0", "--threads"},
                                                    {"bench model --kernels gpu", "gpu"}};
        for (const auto& [command, named] : usages) {
            const Result result = cli(command);
            VERIFY_CONTAINS(result.err, named);
            QCOMPARE(result.status, 2);
            QCOMPARE(result.out, "");
        }
        for (const char* request : {"--help", "generate --help", "--version"}) {
            const Result result = cli(request);
            VERIFY_CONTAINS(result.out.toStdString(), "parlor-cli");
            QCOMPARE(result.status, 0);
        }
    }

    void chatAnswersEachPipedLine() {
        const QString options = " --exact --temperature 0 --max-tokens 5";
        const QByteArray reply = cli("generate model --messages -" + options,
                                     R"([{"role": "system", "content": "Sing"}, {"role": "user", "content": "é"}])")
                                     .out;
        const Result result = cli("chat model --system Sing" + options, "é\r\n\n/new\né");
        QCOMPARE(result.out, reply + reply);
        QCOMPARE(result.status, 0);
    }

    void aReplyThatLoopsEndsAndCanBeContinued() {
        const QString looping = " model --context 64 --temperature 0 --frequency-penalty -2";
        const QJsonValue reply = cli("generate" + looping + " --prompt a --json").json();
        QCOMPARE(reply["stop_reason"].toString(), "loop");
        QCOMPARE_LT(reply["tokens"].toArray().size(), 2200);

        const Result once = cli("chat" + looping, "a");
        VERIFY_CONTAINS(once.err, "repeating itself");
        const Result continued = cli("chat" + looping, "a\n/continue");
        QVERIFY(continued.out.startsWith(once.out) && continued.out.size() > once.out.size() + 1000);
        VERIFY_CONTAINS(cli("chat" + looping, "/continue").err, "no unfinished reply");
    }

    void pastedLinesAreOneMessage_data() {
        QTest::addColumn<QByteArray>("keys");
        QTest::newRow("marked by the terminal") << QByteArray("\033[200~one\r\tdéjà\r\r東京\033[201~");
        QTest::newRow("with a last line break") << QByteArray("\033[200~one\r\tdéjà\r\r東京\r\033[201~");
        QTest::newRow("unmarked") << QByteArray("one\r\tdéjà\r\r東京");
    }
    void pastedLinesAreOneMessage() {
        QFETCH(QByteArray, keys);
        // This template's error shows the message.
        Terminal terminal(PARLOR_CLI, {"chat", "model", "--template", "quote.jinja"});
        QVERIFY(awaitPrompt(terminal));
        terminal.type(keys);
        QVERIFY(!terminal.readThrough("京").empty());
        terminal.type("\r");
        VERIFY_CONTAINS(terminal.readThrough(" alone"), R"(Sent "one\n\tdéjà\n\n東京" alone)");
        QVERIFY(awaitPrompt(terminal));
        terminal.type("\x04");
        QCOMPARE(terminal.exitStatus(), 0);
    }

    void helpListsTheCommandsAndAPathIsAMessage() {
        Terminal terminal(PARLOR_CLI, {"chat", "model", "--template", "quote.jinja"});
        VERIFY_CONTAINS(terminal.readThrough("quits."), "/help");
        for (const auto& [line, answer] : {std::pair{"/help\r", "Goes on with a reply"},
                                           {"/hlep\r", "/hlep is not a command; /help"},
                                           {"/hlep \r", R"(Sent "/hlep " alone)"},
                                           {"/usr\r", R"(Sent "/usr" alone)"},
                                           {"/no/such.txt\r", R"(Sent "/no/such.txt" alone)"},
                                           {"/help me\r", R"(Sent "/help me" alone)"}}) {
            QVERIFY(terminal.readThrough("\033[?2004h").find("Sent") == std::string::npos);
            QVERIFY(!terminal.readThrough("> ").empty());
            terminal.type(line);
            QVERIFY2(!terminal.readThrough(answer).empty(), line);
        }
        QVERIFY(awaitPrompt(terminal));
        terminal.type("\x04");
        QCOMPARE(terminal.exitStatus(), 0);
        const Result piped = cli("chat model --template quote.jinja", "/help\n/hlep");
        VERIFY_CONTAINS(piped.err, "Ctrl+C");
        VERIFY_CONTAINS(piped.err, R"(Sent "/hlep" alone)");
    }

    void controlCEndsAReplyOrALineAndNotTheChat() {
        // The penalty keeps the reply on the prompt's tokens, so that it never reaches an end token.
        writeFile("endless.jinja", "{{ messages[-1].content }}");
        Terminal terminal(PARLOR_CLI, {"chat", "model", "--template", "endless.jinja", "--max-tokens", "1000000000",
                                       "--presence-penalty", "-100", "--temperature", "0"});
        QVERIFY(awaitPrompt(terminal));
        terminal.type("z\r");
        QVERIFY(!terminal.readThrough("zzzz").empty());
        terminal.type("\x03");
        QVERIFY(!terminal.readThrough(", stopped]").empty());
        QVERIFY(awaitPrompt(terminal));
        terminal.type("abc\x03\x04"); // Ctrl+D quits only on an empty line.
        QCOMPARE(terminal.exitStatus(), 0);
    }

    void aModelThatIsCutInMidReplyEndsInAMessage() {
        std::filesystem::copy("model/model.gguf", "cut.gguf");
        Terminal terminal(PARLOR_CLI, {"generate", "cut.gguf", "--prompt", "z", "--max-tokens", "1000000000",
                                       "--presence-penalty", "-100", "--temperature", "0", "--threads", "2"});
        QVERIFY(!terminal.readThrough("zzzz").empty());
        std::filesystem::resize_file("cut.gguf", 0);
        QVERIFY(!terminal.readThrough("cut.gguf was cut short").empty());
        QCOMPARE(terminal.exitStatus(), 1);
    }

    void aRealModelAnswers() {
        SKIP_WITHOUT_REAL_MODEL();
        const Result result = run(PARLOR_CLI, {"chat", realModel().c_str(), "--temperature", "0", "--max-tokens", "12"},
                                  "What is the capital of France?\n");
        VERIFY_CONTAINS(result.out.toStdString(), "Paris");
    }

    void runsOnOlderCpus_data() {
        QTest::addColumn<QString>("kernels");
        QTest::addColumn<QString>("lacking");
        QTest::newRow("Nehalem") << "blas" << "avx2";
        QTest::newRow("Haswell") << "avx2" << "avx512";
    }
    void runsOnOlderCpus() {
        QFETCH(QString, kernels);
        QFETCH(QString, lacking);
#ifdef PARLOR_SANITIZED
        QSKIP("qemu-user runs out of memory on a sanitizer's address space");
#endif
        if (QSysInfo::buildCpuArchitecture() != "x86_64")
            QSKIP("This needs an x86-64 build");
        const QString qemu = QStandardPaths::findExecutable("qemu-x86_64");
        QVERIFY2(!qemu.isEmpty(), "Install qemu-user");
        const auto emulated = [&](const QString& arguments) {
            // A core that the user has named for OpenBLAS is for the real CPU.
            const QStringList command{"-cpu", QTest::currentDataTag(), "-U", "OPENBLAS_CORETYPE", PARLOR_CLI};
            return run(qemu, command + arguments.split(' '));
        };
        QCOMPARE(emulated("bench model -p 20 -n 2 -r 1 --quantize q8_0 --json").json()["kernels"], kernels);
        QCOMPARE(
            emulated(
                "generate model --messages messages.json --kv f32 --temperature 0 --max-tokens 12 --ignore-eos --json")
                .json()["tokens"],
            expected_["chat"]["tokens"]);
        VERIFY_CONTAINS(emulated("bench model --kernels " + lacking).err, "This CPU does not have");
    }

private:
    QTemporaryDir folder_;
    const QJsonDocument expected_ = QJsonDocument::fromJson(readFile(referenceData("cli/cases.json")).c_str());
};

QTEST_GUILESS_MAIN(CliTest)
#include "cli_test.moc"
