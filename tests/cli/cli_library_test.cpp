#include "engine/base/system/memory.h"
#include "tests/app/mock_hub.h"
#include "tests/app/temporary_home.h"

#include <QJsonDocument>
#include <QProcess>

#include <csignal>

using namespace parlor::test;

/// parlor-cli pull, list and rm from outside, against a hub in this process.
class CliLibraryTest : public QObject {
    Q_OBJECT

    std::unique_ptr<TemporaryHome> home_;
    std::unique_ptr<MockHub> hub_;
    QString out_;
    QString err_;

    /// Returns the exit status. Ctrl+C is pressed once `interrupts` holds.
    int cli(const QStringList& arguments, const std::function<bool()>& interrupts = nullptr) {
        QProcess process;
        process.setWorkingDirectory(home_->path());
        process.start(PARLOR_CLI, arguments);
        process.closeWriteChannel();
        err_.clear();
        const auto isTime = [&] {
            err_ += process.readAllStandardError();
            return interrupts() || process.state() == QProcess::NotRunning;
        };
        if (interrupts && QTest::qWaitFor(isTime, patienceMs) && process.processId() > 0)
            kill(static_cast<pid_t>(process.processId()), SIGINT);
        const bool ended = QTest::qWaitFor([&] { return process.state() == QProcess::NotRunning; }, patienceMs);
        out_ = process.readAllStandardOutput();
        err_ += process.readAllStandardError();
        return ended && process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1;
    }

    QJsonDocument json() const { return QJsonDocument::fromJson(out_.toUtf8()); }

private slots:
    void init() {
        home_ = std::make_unique<TemporaryHome>();
        hub_ = std::make_unique<MockHub>();
        hub_->files = {{"Tiny-Q4_K_M.gguf", contentsOf(tinyModelFile())}, {"Tiny-Q8_0.gguf", "not a model"}};
        qputenv("HF_ENDPOINT", hub_->endpoint().toUtf8());
    }

    void pullsListsAndDeletes() {
        QCOMPARE(cli({"pull", "a/Tiny"}), 0);
        const QString path = out_.trimmed();
        QVERIFY(path.startsWith(home_->filePath(".local/share/parlor/models/")));
        QCOMPARE(contentsOf(path), contentsOf(tinyModelFile()));
        QCOMPARE(cli({"pull", "a/Tiny:q4_k_m", "--json"}), 0);
        QCOMPARE(json().object(), (QJsonObject{{"name", "a/Tiny:Q4_K_M"}, {"path", path}}));
        QCOMPARE(hub_->weightBytesSent, contentsOf(path).size());
        QCOMPARE(cli({"pull", "a/Tiny:Q8_0", "--force"}), 0);

        hub_->requests.clear();
        QCOMPARE(cli({"list", "--json"}), 0);
        QCOMPARE(json().array().size(), 2);
        QCOMPARE(json()[0]["name"], "a/Tiny:Q4_K_M");
        QCOMPARE(json()[0]["architecture"], "llama");
        QCOMPARE(json()[0]["fits_in_memory"], true);
        QCOMPARE(json()[1]["runs"], false);

        QCOMPARE(cli({"__complete", "rm", ""}), 0);
        VERIFY_MENTIONS(out_, "\na/Tiny:Q4_K_M\t");
        QCOMPARE(cli({"rm", "a/Tiny"}), 1);
        VERIFY_MENTIONS(err_, "2 downloads are called a/Tiny");
        QCOMPARE(cli({"rm", "a/Tiny:Q4_K_M", "--json"}), 0);
        QCOMPARE(json()["path"], path);
        QCOMPARE(cli({"rm", "a/Tiny"}), 0);
        QVERIFY(QDir(home_->filePath(".local/share/parlor/models")).isEmpty());
        QCOMPARE(hub_->requests, QStringList());
    }

    void aRerankerIsPulledAndIsToldForWhatItIs() {
        const QDir source(QString::fromStdString(referenceData("embedders/bert_reranker").string()));
        hub_->files.clear();
        for (const QString& name : source.entryList({"*.json", "*.safetensors"}))
            hub_->files[name] = contentsOf(source.filePath(name));
        hub_->description = {{"pipeline_tag", "text-ranking"}, {"config", QJsonObject{{"model_type", "bert"}}}};
        QCOMPARE(cli({"pull", "a/Ranker"}), 0);
        QCOMPARE(cli({"chat", "a/Ranker", "Hi"}), 1);
        VERIFY_MENTIONS(err_, "is a reranker");
    }

    void everyCommandTakesAListedName() {
        QCOMPARE(cli({"pull", "a/Tiny"}), 0);
        home_->putModel(".lmstudio/models/a/b/Theirs.gguf");
        home_->putModel(".ollama/models/blobs/sha256-01");
        home_->put(".ollama/models/manifests/registry.ollama.ai/library/tern/1b",
                   R"({"layers": [{"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:01"}]})");
        const QString text = home_->put("text.txt", "Hello there");
        const QString messages = home_->put("messages.json", R"([{"role": "user", "content": "Hi"}])");
        QCOMPARE(cli({"list", "--json"}), 0);
        const QJsonArray listed = json().array();
        QCOMPARE(listed.size(), 3);
        for (const QJsonValue model : listed) {
            const QString name = model["name"].toString();
            for (const QStringList& command :
                 QList<QStringList>{{"inspect", name},
                                    {"tokenize", name, text},
                                    {"template", name, "--messages", messages},
                                    {"generate", name, "--messages", messages, "--max-tokens", "2", "--draft", name},
                                    {"chat", name, "Hi", "--max-tokens", "2", "--draft", name}})
                QVERIFY2(cli(command) == 0, qPrintable(command.join(u' ') + ": " + err_));
        }
        QCOMPARE(cli({"inspect", "TERN:1b", "--json"}), 0);
        QCOMPARE(json()["name"], "tern:1b");
        QCOMPARE(cli({"inspect", "a/Tiny"}), 0);
    }

    void aPathWinsAndADoubtfulNameIsExplained() {
        const QString first = home_->putModel(".lmstudio/models/a/b/Twin.gguf");
        const QString second = home_->putModel(".cache/llama.cpp/Twin.gguf");
        QCOMPARE(cli({"inspect", "Twin"}), 1);
        for (const QString& part : {QString("Twin is ambiguous"), first, second})
            VERIFY_MENTIONS(err_, part);

        QCOMPARE(cli({"inspect", "Nobody", "--json"}), 1);
        QCOMPARE(json()["runs"], false);
        VERIFY_MENTIONS(err_, "Nobody does not exist, and no model in the library has that name");

        hub_->cutAt = 5000;
        QCOMPARE(cli({"pull", "a/Tiny"}), 1);
        QCOMPARE(cli({"inspect", "a/Tiny:Q4_K_M"}), 1);
        VERIFY_MENTIONS(err_, "is unfinished");

        QVERIFY(QFile::remove(second));
        QCOMPARE(cli({"inspect", "Twin"}), 0);
        home_->put("Twin", "not a model");
        QCOMPARE(cli({"inspect", "Twin"}), 1);
    }

    void leavesAnotherAppsModel() {
        const QString theirs = home_->putModel(".lmstudio/models/a/b/Theirs.gguf");
        QCOMPARE(cli({"list"}), 0);
        VERIFY_MENTIONS(out_, theirs);
        for (const QString& name : {QString("Theirs"), theirs}) {
            QCOMPARE(cli({"rm", name}), 1);
            VERIFY_MENTIONS(err_, "was found in LM Studio");
        }
        QVERIFY(QFile::exists(theirs));
    }

    void aCutPullResumes() {
        hub_->cutAt = 5000;
        QCOMPARE(cli({"pull", "a/Tiny"}), 1);
        QCOMPARE(cli({"list", "--json"}), 0);
        QCOMPARE(out_, "[]\n");
        VERIFY_MENTIONS(err_, "a/Tiny:Q4_K_M is unfinished");
        hub_->cutAt = -1;
        hub_->weightOffsets.clear();
        QCOMPARE(cli({"pull", "a/Tiny"}), 0);
        QCOMPARE(hub_->weightOffsets.first(), 5000);
    }

    void controlCEndsAPullOrItsWaitWithStatus130() {
        hub_->cutAt = 100'000;
        qputenv("PARLOR_HUB_PATIENCE", "6000");
        QCOMPARE(cli({"pull", "a/Tiny"}, [this] { return err_.contains("Trying again in 100 s: no connection"); }),
                 130);
        QCOMPARE(out_, "");
        hub_->hangAt = std::exchange(hub_->cutAt, -1);
        hub_->weightOffsets.clear();
        QCOMPARE(cli({"pull", "a/Tiny", "--json"}, [this] { return !hub_->weightOffsets.isEmpty(); }), 130);
        QCOMPARE(out_, "");
        hub_->hangAt = -1;
        QCOMPARE(cli({"pull", "a/Tiny"}), 0);
        QCOMPARE(hub_->weightOffsets, QList<qint64>(2, 100'000));
    }

    void aPublishersNameIsPulledAndDeletedByItsQuantization() {
        hub_->files = {{"Tiny-UD-Q4_K_M.gguf", contentsOf(tinyModelFile())}, {"mtp-Tiny-Q4_K_M.gguf", "a head"}};
        QCOMPARE(cli({"pull", "a/Tiny:Q4_K_M"}), 0);
        VERIFY_MENTIONS(out_, "/Tiny-UD-Q4_K_M.gguf");
        QCOMPARE(cli({"rm", "a/Tiny:Q4_K_M"}), 0);
    }

    void aHiddenTypeIsRefusedUnlessForced() {
        hub_->files["Tiny-Q4_K_M.gguf"] = referenceFile("unknown-type.gguf");
        QCOMPARE(cli({"pull", "a/Tiny"}), 1);
        VERIFY_MENTIONS(err_, "Q8_K");
        QCOMPARE(cli({"pull", "a/Tiny", "--force"}), 0);
    }

    void warnsOfAModelTenTimesTheMemory() {
        hub_->listing = R"([{"type": "file", "path": "Tiny-Q4_K_M.gguf", "oid": "00", "size": )" +
                        QByteArray::number(10 * static_cast<qint64>(parlor::installedMemory())) + "}]";
        QCOMPARE(cli({"pull", "a/Tiny"}), 1);
        VERIFY_MENTIONS(err_, "of memory");
        QCOMPARE(hub_->requests.filter("/resolve/"), QStringList());
    }

    void forceOverridesAWarning() {
        hub_->description = {{"gguf", QJsonObject{{"architecture", "mamba"}}}};
        QCOMPARE(cli({"pull", "a/Tiny"}), 1);
        VERIFY_MENTIONS(err_, "--force");
        QCOMPARE(cli({"pull", "a/Tiny", "--force"}), 0);
    }

    void takesTheTokenFromTheEnvironmentAndNeverShowsIt() {
        hub_->gateToken = "hf_secret";
        qputenv("HF_TOKEN", "hf_wrong");
        QCOMPARE(cli({"pull", "-v", "a/Tiny"}), 1);
        QVERIFY(err_.contains("is gated") && !err_.contains("hf_wrong"));
        qputenv("HF_TOKEN", "hf_secret");
        QCOMPARE(cli({"pull", "-v", "a/Tiny"}), 0);
        QVERIFY(!(out_ + err_).contains("hf_secret"));
    }

    void goesThroughAProxy() {
        // Qt sends nothing for the loopback interface to a proxy, and this reserved name is no one's.
        qputenv("http_proxy", hub_->endpoint().toUtf8());
        qputenv("https_proxy", hub_->endpoint().toUtf8());
        qputenv("HF_ENDPOINT", "http://hub.invalid");
        QCOMPARE(cli({"pull", "a/Tiny"}), 0);
        QCOMPARE(hub_->requests.first(), "http://hub.invalid/api/models/a/Tiny/tree/main?recursive=true");
        qputenv("HF_ENDPOINT", "https://hub.invalid");
        QCOMPARE(cli({"pull", "a/Tiny"}), 1);
        QCOMPARE(hub_->requests.last(), "hub.invalid:443");
    }

    void refusesWhatIsNotAName() {
        QCOMPARE(cli({"pull", "../../etc"}), 1);
        VERIFY_MENTIONS(err_, "neither OWNER/REPO");
        QCOMPARE(cli({"pull"}), 2);
        QCOMPARE(cli({"rm", "nothing"}), 1);
        QCOMPARE(hub_->requests, QStringList());
    }
};

QTEST_GUILESS_MAIN(CliLibraryTest)
#include "cli_library_test.moc"
