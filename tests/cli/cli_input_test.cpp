#include "tests/app/fixtures.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>

#include <sys/resource.h>

#include <csignal>

using namespace parlor::test;

/// That parlor-cli drops nothing of what it is given, and owns up to a result that was cut short.
class CliInputTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    std::unique_ptr<QProcess> process_;
    QByteArray out_;
    QString err_;

    /// Standard input stays open.
    void start(const QString& command, const QStringList& more = {}) {
        err_.clear();
        process_->start(PARLOR_CLI, QProcess::splitCommand(command) + more);
    }

    /// Returns the exit status.
    int finish() {
        const bool ended = process_->waitForFinished(patienceMs) && process_->exitStatus() == QProcess::NormalExit;
        out_ = process_->readAllStandardOutput();
        err_ += process_->readAllStandardError();
        return ended ? process_->exitCode() : -1;
    }

    int cli(const QString& command, const QByteArray& input = {}, const QStringList& more = {}) {
        process_->setStandardInputFile(saved("input", input));
        start(command, more);
        return finish();
    }

    int interruptOnce(const std::function<bool()>& isTime) {
        const auto isTimeOrOver = [&] {
            err_ += process_->readAllStandardError();
            return isTime() || process_->state() == QProcess::NotRunning;
        };
        if (QTest::qWaitFor(isTimeOrOver, patienceMs) && process_->processId() > 0)
            kill(static_cast<pid_t>(process_->processId()), SIGINT);
        return finish();
    }

    QJsonObject json() const { return QJsonDocument::fromJson(out_).object(); }

    static QStringList outFolder() { return QDir("out").entryList(QDir::Files | QDir::Hidden); }

private slots:
    void initTestCase() {
        QVERIFY(QDir::setCurrent(folder_.path()));
        std::filesystem::copy(referenceData("models/llama"), "model");
        saved("long.json", "[1" + QByteArray(",1").repeated(1'000'000) + ']');
        saved("long.txt", QByteArray("a b ").repeated(250'000));
        saved("all.jinja", "{{ messages | tojson }}");
    }

    void init() { process_ = std::make_unique<QProcess>(); }

    void controlCEndsGenerateWithItsJsonAndStatus130() {
        start("generate model --prompt z --ignore-eos --max-tokens 1000000000 -t 1");
        QCOMPARE(interruptOnce([this] { return process_->bytesAvailable() > 0; }), 130);
        VERIFY_MENTIONS(err_, ", stopped]");

        start("generate model --prompt z --ignore-eos --max-tokens 1000000000 -t 1 --json");
        // The note is the last thing before the reply.
        QCOMPARE(interruptOnce([this] { return err_.contains("is unused"); }), 130);
        QCOMPARE(json()["stop_reason"], "stopped");
        QCOMPARE(json()["prompt_tokens"].toArray().size(), 1);
    }

    void controlCInAPipedChatGivesStatus130() {
        // The penalty keeps the reply on the prompt's tokens, so that it never reaches an end token.
        saved("endless.jinja", "{{ messages[-1].content }}");
        process_->setStandardInputFile(saved("input", "z\n"));
        start("chat model --template endless.jinja --max-tokens 1000000000 --presence-penalty -100 --temperature 0");
        QCOMPARE(interruptOnce([this] { return process_->bytesAvailable() > 0; }), 130);
    }

    void controlCGivesStatus130AndNoResult_data() {
        QTest::addColumn<QString>("command");
        QTest::newRow("bench") << "bench model -r 1000000";
        QTest::newRow("perplexity") << "perplexity model long.txt";
    }
    void controlCGivesStatus130AndNoResult() {
        QFETCH(QString, command);
        start(command + " -t 1 -v --json");
        QCOMPARE(interruptOnce([this] { return err_.contains("Loaded"); }), 130);
        QCOMPARE(out_, "");
    }

    void logitsThatAreCutShortLeaveTheEarlierFile() {
        const QString command = "logits model --tokens long.json --out out/a.npy --context 64 -t 1";
        saved("out/a.npy", "earlier");
        start(command);
        QCOMPARE(interruptOnce([] { return outFolder().size() > 1 || contentsOf("out/a.npy") != "earlier"; }), 130);
        QCOMPARE(contentsOf("out/a.npy"), "earlier");
        QCOMPARE(outFolder(), QStringList{"a.npy"});

        process_->setChildProcessModifier([] {
            const rlimit limit{5000, 5000};
            setrlimit(RLIMIT_FSIZE, &limit);
        });
        QCOMPARE(cli(command), 1);
        VERIFY_MENTIONS(err_, "out/a.npy could not be written");
        QCOMPARE(contentsOf("out/a.npy"), "earlier");
        QCOMPARE(outFolder(), QStringList{"a.npy"});
    }

    void pipedTextIsUsedOrSaidToBeUnused() {
        const QString command = "generate model --max-tokens 1 --json ";
        for (const char* piped : {"Hello", ""}) {
            start(command + "--prompt Hi");
            process_->write(piped);
            QCOMPARE(finish(), 0);
            VERIFY_MENTIONS(err_, "Standard input is unused");
        }
        QCOMPARE(cli(command + "--prompt Hi", "Hello"), 0);
        VERIFY_MENTIONS(err_, "Standard input is unused");
        QCOMPARE(cli(command + "--prompt Hello"), 0);
        QCOMPARE(err_, "");
        const QJsonValue typed = json().value("prompt_tokens");
        QCOMPARE(cli(command + "--prompt-file -", "Hello"), 0);
        QCOMPARE(json().value("prompt_tokens"), typed);
        QCOMPARE(err_, "");
    }

    void whatWouldBeDroppedFromMessagesIsRefusedByName_data() {
        QTest::addColumn<QByteArray>("message");
        const auto row = [](const char* named, const char* message) { QTest::newRow(named) << QByteArray(message); };
        row(R"(role "usr")", R"({"role": "usr", "content": "a"})");
        row(R"(role "User")", R"({"role": "User", "content": "a"})");
        row(R"(role "")", R"({"role": "", "content": "a"})");
        row(R"(field "images")", R"({"role": "user", "content": "a", "images": ["b.png"]})");
        row(R"(field "name")", R"({"role": "user", "content": "a", "name": "Ann"})");
        row("reads no path", R"({"role": "user", "content": [{"type": "image_url", "image_url": {"url": "b"}}]})");
        row(R"(field "txt")", R"({"role": "user", "content": [{"type": "text", "txt": "a"}]})");
        row(R"("thinking" that is a string)", R"({"role": "assistant", "content": "a", "thinking": ["b"]})");
        row(R"("reasoning" differs)", R"({"role": "assistant", "content": "a", "thinking": "b", "reasoning": "c"})");
        row(R"("arguments")",
            R"({"role": "assistant", "tool_calls": [{"function": {"name": "f", "arguments": "x"}}]})");
        row("must be a JSON object", R"("a")");
    }
    void whatWouldBeDroppedFromMessagesIsRefusedByName() {
        QFETCH(QByteArray, message);
        for (const QString command : {"generate", "template"}) {
            QCOMPARE(cli(command + " model --messages -", R"([{"role": "user", "content": "a"}, )" + message + ']'), 1);
            VERIFY_MENTIONS(err_, "message 2");
            VERIFY_MENTIONS(err_, QTest::currentDataTag());
        }
    }

    void callsPartsAndTemplatesOwnRolesReachTheTemplate() {
        const QByteArray calls =
            R"([{"role": "assistant", "content": "", "tool_calls": [{"id": "c1", "type": "function", "function": )"
            R"({"name": "f", "arguments": {"z": 1, "a": "é"}}}]}, )"
            R"({"role": "ipython", "content": "2", "tool_call_id": "c1"}])";
        QCOMPARE(cli("template --template all.jinja --messages -", calls), 0);
        QCOMPARE(out_, calls);
        const QByteArray named = R"([{"role": "tool", "name": "f", "refusal": null, "content": [{"text": "a"}]}])";
        saved("named.jinja", "{% for message in messages %}{{ message.name }}{% endfor %}");
        saved("first.jinja", "{{ messages[0].content }}");
        QCOMPARE(cli("template --template named.jinja --messages -", named), 1);
        QCOMPARE(cli("template --template first.jinja --messages -", named), 0);
        QCOMPARE(out_, "a");

        const QByteArray parts = R"([{"role": "user", "content": [{"type": "text", "text": "a"}, {"text": "b"}]}])";
        QCOMPARE(cli("template model --messages -", parts), 1);
        VERIFY_MENTIONS(err_, "several parts");
        QCOMPARE(cli("generate model --max-tokens 1 --json --template first.jinja --messages -", parts), 0);
        const QJsonValue joined = json().value("prompt_tokens");
        QCOMPARE(cli("generate model --max-tokens 1 --json --prompt-file -", "a\nb"), 0);
        QCOMPARE(joined, json().value("prompt_tokens"));

        saved("own.jinja", "{% if messages[0].role == 'narrator' %}Once{% endif %}");
        const QByteArray narrated = R"([{"role": "narrator", "content": ""}])";
        QCOMPARE(cli("template --template own.jinja --messages -", narrated), 0);
        QCOMPARE(out_, "Once");
        QCOMPARE(cli("generate model --template own.jinja --messages - --max-tokens 1", narrated), 0);
    }

    void anOptionWithoutEffectIsNamed() {
        saved("hi.json", R"([{"role": "user", "content": "Hi"}])");
        const QString generate = "generate model --max-tokens 1 ";
        const std::map<QString, QString> notes{
            {generate + "--prompt a --template all.jinja", "--template is unused"},
            {generate + "--prompt a --speculate off --draft model", "--draft is unused"},
            {generate + "--prompt a --exact --kv q8_0", "--kv is unused"},
            {generate + "--prompt a --context 16 --sinks 12", "--sinks is lowered to 8"},
            {generate + "--messages hi.json --thinking off", "--thinking is unused"},
            {"template --template all.jinja --messages hi.json --thinking on", "--thinking is unused"},
            {"template model --messages hi.json --bos B", "--bos is unused"},
            {R"(template model --messages hi.json --template-variables {"""add_generation_prompt""":false})",
             "add_generation_prompt is unused"},
            {"perplexity model hi.json --context 16", "each sees at most 16"},
            {"logits model --tokens - --out - --json", "--json is unused"}};
        for (const auto& [command, note] : notes) {
            QCOMPARE(cli(command, command.startsWith("logits") ? "[1]" : ""), 0);
            QCOMPARE(err_.count("Note: "), 1);
            VERIFY_MENTIONS(err_, note);
        }
    }

    void aValueIsNeverMisread() {
        const QString command = "generate model --prompt a --ignore-eos --json";
        for (const QStringList& option : {QStringList{"--draft", ""},
                                          {"--template", ""},
                                          {"--seed", ""},
                                          {"--seed", "18446744073709551616"},
                                          {"--top-p", "nan"}}) {
            QCOMPARE(cli(command, "", option), 2);
            VERIFY_MENTIONS(err_, option.first());
        }
        QCOMPARE(cli(command + " --max-tokens 010"), 0);
        QCOMPARE(json()["tokens"].toArray().size(), 10);
        QCOMPARE(cli("template --template - --messages -", "a"), 1);
        VERIFY_MENTIONS(err_, "only one file");
    }
};

QTEST_GUILESS_MAIN(CliInputTest)
#include "cli_input_test.moc"
