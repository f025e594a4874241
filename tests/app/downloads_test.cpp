#include "app/library/core/downloader.h"
#include "app/library/core/header_check.h"
#include "app/library/core/library_settings.h"
#include "tests/app/mock_hub.h"
#include "tests/app/temporary_home.h"
#include "tests/support/full_disk.h"

#include <QDirIterator>
#include <QElapsedTimer>
#include <QStandardPaths>

using namespace parlor::app;
using namespace parlor::test;
using namespace std::chrono_literals;

namespace {

constexpr auto modelFile = "Tiny-Q4_K_M.gguf";
constexpr auto openToAll = QFile::ReadOwner | QFile::WriteOwner | QFile::ReadGroup | QFile::ReadOther;

QByteArray weights() {
    return contentsOf(tinyModelFile());
}

bool isPrivate(const QString& file) {
    return QFile::permissions(file) == (QFile::ReadOwner | QFile::WriteOwner | QFile::ReadUser | QFile::WriteUser);
}

QString configFile(const QString& name) {
    return QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation) + u'/' + name;
}

} // namespace

/// One download against a hub or a disk that fails, with the token and the files that go with it.
class DownloadsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<TemporaryHome> home_;
    std::unique_ptr<MockHub> hub_;
    QStringList waits_;
    std::function<void(const DownloadProgress&)> onProgress_;

    QString folder() const { return home_->filePath("models"); }

    DownloadResult pull(const QString& variant = {}) {
        const LibrarySettings settings;
        HubClient client(hubEndpoint(), settings);
        const auto watch = [this](const DownloadProgress& progress) {
            if (!progress.wait.isEmpty())
                waits_ << progress.describe();
            if (onProgress_)
                onProgress_(progress);
        };
        return QCoro::waitFor(download(&client, {{"a/Tiny", variant}, folder(), Check::None, watch}));
    }

    /// The problem, if it does not end in the model.
    QString outcome() {
        const DownloadResult result = pull();
        return !result.path.isEmpty() && contentsOf(result.path) == weights() ? "whole" : result.error + result.warning;
    }

    qint64 keptBytes() const {
        qint64 bytes = 0;
        for (QDirIterator files(folder(), {"*.part", "*.gguf"}, QDir::Files, QDirIterator::Subdirectories);
             files.hasNext();)
            bytes += files.nextFileInfo().size();
        return bytes;
    }

private slots:
    void init() {
        failOnAnyWarning();
        home_ = std::make_unique<TemporaryHome>();
        hub_ = std::make_unique<MockHub>();
        hub_->files = {{modelFile, weights()}};
        qputenv("HF_ENDPOINT", hub_->endpoint().toUtf8());
        waits_.clear();
        onProgress_ = nullptr;
    }

    void theHeaderIsJudgedBeforeTheWeights_data() {
        QTest::addColumn<QByteArray>("start");
        QTest::newRow("Q8_K") << referenceFile("unknown-type.gguf");
        QTest::newRow("\"mamba\"") << weights().replace("llama", "mamba");
        QTest::newRow("LoRA adapter") << referenceFile("adapter.gguf");
        QTest::newRow("saved web page") << QByteArray("<!DOCTYPE html>");
        // A key of 300 kB, in front of the others.
        QByteArray key = QByteArray("\1\0\0\0\0\0\0\0k\x08\0\0\0\xEB\x93\x04\0\0\0\0\0", 21) + QByteArray(300'011, 'v');
        QByteArray longer = referenceFile("unknown-type.gguf").insert(24, key);
        ++longer[16];
        QTest::newRow("is Q8_K") << longer;
    }

    void theHeaderIsJudgedBeforeTheWeights() {
        QFETCH(QByteArray, start);
        hub_->files[modelFile] = start.leftJustified(4'000'000, '\0');
        const DownloadResult result = pull();
        VERIFY_MENTIONS(result.warning, QString(QTest::currentDataTag()).section(u' ', -1));
        QVERIFY2(!result.warning.contains(QDir::tempPath()), qPrintable(result.warning));
        QCOMPARE_LE(hub_->weightBytesSent, std::max<qint64>(2 * start.size(), 65'536));
        QVERIFY(QDir(folder()).isEmpty());

        hub_->ignoreRanges = true;
        QCOMPARE(pull().warning, result.warning);
    }

    void aFoldersHeadersAreJudgedToo() {
        hub_->files.clear();
        for (const char* name : {"config.json", "tokenizer.json", "model.safetensors"})
            hub_->files[name] = contentsOf(tinyModelFolder() + u'/' + name);
        hub_->files["model.safetensors"].replace("\"BF16\"", "\"BOOL\"");
        VERIFY_MENTIONS(pull().warning, "BOOL");
        QCOMPARE(hub_->weightBytesSent, 65'536);
    }

    void headersAloneGiveTheVerdictOfTheWholeFiles() {
        int compared = 0;
        const QString data = QString::fromStdString(referenceData("").string());
        for (QDirIterator files(data, {"model.gguf", "config.json", "*-00001-of-*.gguf"}, QDir::Files,
                                QDirIterator::Subdirectories);
             files.hasNext(); ++compared) {
            const QFileInfo file = files.nextFileInfo();
            const bool isFolder = file.suffix() == "json";
            const QStringList names = isFolder ? QStringList{"*.json", "*.jinja", "*.safetensors"}
                                               : QStringList{file.fileName().replace("-00001-of", "-*-of")};
            QList<FileStart> starts;
            for (const QFileInfo& part : file.dir().entryInfoList(names, QDir::Files, QDir::Name))
                starts << FileStart{{.path = part.fileName(), .size = part.size(), .hash = {}}, part.filePath()};
            const Verdict whole =
                askTheEngine({.name = {}, .path = isFolder ? file.path() : file.filePath(), .source = {}});
            if (isFolder && starts.size() == file.dir().entryList({"*.json", "*.jinja"}).size())
                continue;
            const Verdict early = verdictOnHeaders(starts);
            QVERIFY2(early.runs() == whole.runs() && early.parameters == whole.parameters,
                     qPrintable(file.filePath() + ": " + early.problem));
        }
        QCOMPARE_GT(compared, 50);
    }

    void aHelperThatOnlyItsHeaderShowsIsPassedOver() {
        hub_->files = {{modelFile, weights().replace("llama", "eagle")}, {"Tiny-Q8_0.gguf", weights()}};
        VERIFY_MENTIONS(pull("Q4_K_M").warning, "\"eagle\"");
        QCOMPARE(outcome(), "whole");
        QCOMPARE(keptBytes(), weights().size());
    }

    void aPredictionHeadArrivesAndLeavesWithItsModel() {
        hub_->files = {{"gemma-4-E2B-it-Q4_K_M.gguf", weights()}, {"MTP/mtp-gemma-4-E2B-it-Q8_0.gguf", "a head"}};
        const QFileInfo model(pull("Q4_K_M").path);
        QCOMPARE(model.fileName(), "gemma-4-E2B-it-Q4_K_M.gguf");
        QCOMPARE(contentsOf(model.dir().filePath("mtp-gemma-4-E2B-it-Q8_0.gguf")), "a head");
        const QList<FoundModel> found = discoverModels({{"Parlor", folder()}}).models;
        QCOMPARE(found.size(), 1);
        deleteDownload(found.first().download.value_or(OwnDownload()));
        QVERIFY(!model.dir().exists());
    }

    void aHelperThatAnEarlierReleaseTookIsReplaced() {
        const QString earlier = folder() + "/a/Tiny-Q4_K_M";
        saved(earlier + "/mtp-Q4_K_M.gguf", "a head");
        writeReceipt({{"a/Tiny", "Q4_K_M"}, earlier, {"mtp-Q4_K_M.gguf"}});
        QCOMPARE(discoverModels({{"Parlor", folder()}}).models.size(), 1);
        QCOMPARE(outcome(), "whole");
        QCOMPARE(keptBytes(), weights().size());
    }

    void aPassingFaultIsWaitedOut_data() {
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("headers");
        QTest::addColumn<int>("leastMs");
        QTest::newRow("busy (HTTP 500)") << 500 << "" << 0;
        QTest::newRow("busy (HTTP 504)") << 504 << "RateLimit: \"api\";r=9;t=5000" << 0;
        QTest::newRow("busy (HTTP 429)") << 429 << "Retry-After: 1" << 1000;
        QTest::newRow("(HTTP 429)") << 429 << "RateLimit: \"resolvers\";r=0;t=1" << 1000;
        QTest::newRow("(HTTP 503)")
            << 503 << "Date: Wed, 21 Oct 2015 07:28:00 GMT\r\nRetry-After: Wed, 21 Oct 2015 07:28:01 GMT" << 1000;
        QTest::newRow("link has expired") << 403 << "" << 0;
        QTest::newRow("web page") << 200 << "Content-Type: text/html" << 0;
    }

    void aPassingFaultIsWaitedOut() {
        QFETCH(int, status);
        QFETCH(QString, headers);
        QFETCH(int, leastMs);
        hub_->weightRefusals = {{status, headers}};
        if (status >= 500 && leastMs == 0)
            hub_->listingRefusals = hub_->weightRefusals = QList<MockHub::Refusal>(3, {status, headers});
        QElapsedTimer time;
        time.start();
        QCOMPARE(outcome(), "whole");
        QCOMPARE_GE(time.elapsed(), leastMs);
        VERIFY_MENTIONS(waits_.value(0), QTest::currentDataTag());
        QCOMPARE(hub_->weightBytesSent, weights().size());
    }

    void aSecondsOutageIsWaitedOut() {
        qunsetenv("PARLOR_HUB_PATIENCE");
        hub_->hangAt = 100'000;
        onProgress_ = [this](const DownloadProgress& progress) {
            if (progress.received == hub_->hangAt) {
                hub_->hangAt = -1;
                hub_->goDownFor(1s);
            }
        };
        QCOMPARE(outcome(), "whole");
        VERIFY_MENTIONS(waits_.value(0), "no connection");
        QCOMPARE(hub_->weightOffsets.last(), 100'000);
    }

    void aSilentConnectionIsMadeAgain() {
        qputenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.5");
        hub_->hangAt = 0;
        onProgress_ = [this](const DownloadProgress& progress) {
            if (!progress.wait.isEmpty() && !hub_->weightOffsets.isEmpty())
                hub_->hangAt = -1;
        };
        QCOMPARE(outcome(), "whole");
    }

    void theWaitingHasABound() {
        hub_->status = 503;
        VERIFY_MENTIONS(outcome(), "HTTP 503");
        QCOMPARE(hub_->weightOffsets.size(), 8);
        hub_->status = 404;
        VERIFY_MENTIONS(outcome(), "HTTP 404");
        hub_->status = 200;
        hub_->weightRefusals = {{429, "Retry-After: 3600"}};
        VERIFY_MENTIONS(outcome(), "Try again in 60 minutes");
        QCOMPARE(hub_->weightOffsets.size(), 10);
    }

    void aServerWithoutRangesCostsNothingThatHasArrived() {
        hub_->cutAt = 150'000;
        VERIFY_MENTIONS(outcome(), "What has arrived is kept");
        hub_->ignoreRanges = true;
        hub_->cutAt = 10;
        VERIFY_MENTIONS(outcome(), "What has arrived is kept");
        QCOMPARE(keptBytes(), 150'000);
        hub_->cutAt = -1;
        QCOMPARE(outcome(), "whole");
    }

    void theLoginsTokenGoesToTheHubAlone() {
        home_->put(".cache/huggingface/token", "hf_login\n");
        hub_->gateToken = "hf_login";
        QCOMPARE(outcome(), "whole");
        QCOMPARE(hub_->storageTokens, QStringList());
    }

    void anExpiredLoginDoesNotBarPublicModels() {
        home_->put(".cache/huggingface/token", "hf_expired");
        hub_->gateToken = "hf_new";
        VERIFY_MENTIONS(outcome(), "“hf auth login” was tried");
        hub_->gateToken = {};
        hub_->listingRefusals = {{401, "X-Error-Message: Invalid credentials in Authorization header"}};
        QCOMPARE(outcome(), "whole");
    }

    void tokensComeInHuggingFacesOrder() {
        qunsetenv("HF_ENDPOINT");
        LibrarySettings settings;
        const auto token = [&settings] { return settings.tokenFor("https://huggingface.co").text; };
        home_->put(".cache/huggingface/token", " home\r\n");
        QCOMPARE(token(), "home");
        for (const auto& [variable, value, file] :
             {std::tuple("XDG_CACHE_HOME", "~/1", "1/huggingface/token"), std::tuple("HF_HOME", "~/2", "2/token"),
              std::tuple("HF_TOKEN_PATH", "~/3", "3")}) {
            qputenv(variable, value);
            home_->put(file, variable);
            QCOMPARE(token(), variable);
        }
        qputenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "True");
        QCOMPARE(token(), "");
        settings.setToken("saved");
        QCOMPARE(token(), "saved");
        for (const char* variable : {"HUGGING_FACE_HUB_TOKEN", "HF_TOKEN"}) {
            qputenv(variable, variable);
            QCOMPARE(token(), variable);
        }
    }

    void aTokenGoesOnlyToTheHubThatItWasMadeFor() {
        home_->put(".cache/huggingface/token", "login");
        qunsetenv("HF_ENDPOINT");
        LibrarySettings settings;
        settings.setToken("public");
        for (const char* other : {"https://mirror.invalid", "http://huggingface.co", "https://huggingface.co.invalid"})
            QCOMPARE(settings.tokenFor(other).text, "");
        qputenv("HF_ENDPOINT", "https://mirror.invalid/hub");
        settings.setToken("mirror");
        QCOMPARE(settings.tokenFor("https://mirror.invalid/hub").text, "mirror");
        QCOMPARE(settings.tokenFor("https://huggingface.co").text, "login");
    }

    void aFailedWriteLosesNothingOfADownload_data() {
        QTest::addColumn<int>("arrived");
        QTest::newRow("new") << 0;
        QTest::newRow("resumed") << 100'000;
    }

    void aFailedWriteLosesNothingOfADownload() {
        SKIP_ON_WINDOWS("no disk can be filled");
        QFETCH(int, arrived);
        for (int allowed = 0;; ++allowed) {
            QVERIFY(QDir(folder()).removeRecursively());
            hub_->cutAt = arrived;
            QVERIFY(arrived == 0 || pull().path.isEmpty());
            hub_->cutAt = -1;
            qint64 written = arrived;
            onProgress_ = [&written](const DownloadProgress& progress) { written = progress.received; };
            {
                const FullDisk disk(home_->path(), allowed);
                const QString told = outcome();
                if (!disk.hasRefused()) {
                    QCOMPARE(told, "whole");
                    QVERIFY(!disk.hasUnsynced(".part"));
                    QCOMPARE_GT(allowed, 8);
                    return;
                }
                VERIFY_MENTIONS(told, "No space left");
            }
            onProgress_ = nullptr;
            QCOMPARE(keptBytes(), written);
            for (const FoundModel& model : discoverModels({{"Parlor", folder()}}).models)
                QCOMPARE(contentsOf(model.path), weights());
            hub_->weightBytesSent = 0;
            QCOMPARE(outcome(), "whole");
            QCOMPARE(hub_->weightBytesSent, weights().size() - written);
        }
    }

    void whatIsLeftOfADownloadStaysUntilTheNewOneIsWhole() {
        hub_->files.clear();
        for (const QString part : {"1", "2", "3"})
            hub_->files["m-0000" + part + "-of-00003.gguf"] = referenceFile("split-0000" + part + "-of-00003.gguf");
        const QString first = folder() + "/a/Tiny-m/m-00001-of-00003.gguf";
        saved(first, hub_->files.first());
        writeReceipt({{"a/Tiny", "m"}, QFileInfo(first).path(), hub_->files.keys()});
        const QString notes = saved(folder() + "/a/Tiny-m/notes.txt", "mine");
        VERIFY_MENTIONS(pull().error, "files that Parlor did not download");
        QVERIFY(QFile::remove(notes));
        hub_->status = 503;
        VERIFY_MENTIONS(pull().error, "HTTP 503");
        QCOMPARE(contentsOf(first), hub_->files.first());
    }

    void aFailedWriteLeavesTheOldFile_data() {
        using Write = std::function<void(const QString& folder)>;
        QTest::addColumn<Write>("write");
        QTest::newRow("library.ini") << Write(
            [](const QString& folder) { LibrarySettings().setDownloadFolder(folder); });
        QTest::newRow("hub-token") << Write([](const QString& folder) { LibrarySettings().setToken(folder.right(3)); });
    }

    void aFailedWriteLeavesTheOldFile() {
        SKIP_ON_WINDOWS("no disk can be filled");
        QFETCH(std::function<void(const QString&)>, write);
        const QString file = configFile(QTest::currentDataTag());
        const QString next = QFileInfo(home_->put("new/a", "")).path();
        write(QFileInfo(home_->put("old/a", "")).path());
        const QByteArray before = contentsOf(file);
        // The write, the sync and the rename.
        for (int allowed = 0; allowed < 3; ++allowed) {
            const FullDisk disk(home_->path(), allowed);
            VERIFY_CONTAINS(errorFrom([&] { write(next); }), "No space left");
            QCOMPARE(contentsOf(file), before);
        }
        write(next);
        VERIFY_MENTIONS(contentsOf(file), "new");
        QVERIFY(isPrivate(file));
    }

    void aFailedWriteLeavesTheVerdicts() {
        SKIP_ON_WINDOWS("no disk can be filled");
        const auto judge = [](const QString& path) {
            Verdicts verdicts;
            verdicts.judge({.name = {}, .path = path, .source = {}});
            verdicts.save();
        };
        judge(tinyModelFile());
        for (int allowed = 0; allowed < 3; ++allowed) {
            const FullDisk disk(home_->path(), allowed);
            judge(tinyModelFolder());
            QVERIFY(disk.hasRefused() && Verdicts().recall({.name = {}, .path = tinyModelFile(), .source = {}}));
        }
    }

    void anEarlierReleasesFilesAreClosedToOthers() {
        SKIP_ON_WINDOWS("files have no modes");
        const QStringList files{configFile("library.ini"), configFile("hub-token"),
                                QStandardPaths::writableLocation(QStandardPaths::CacheLocation) + "/library.json"};
        for (const QString& file : files)
            QVERIFY(QFile::setPermissions(saved(file, ""), openToAll));
        const LibrarySettings settings;
        const Verdicts verdicts;
        QVERIFY(std::ranges::all_of(files, isPrivate));
    }
};

QTEST_GUILESS_MAIN(DownloadsTest)
#include "downloads_test.moc"
