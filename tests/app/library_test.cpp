#include "app/library/core/prospects.h"
#include "engine/base/system/memory.h"
#include "tests/app/library_fixture.h"
#include "tests/support/test_data.h"

#include <QDirIterator>
#include <QJsonDocument>
#include <QScopeGuard>
#include <QSignalSpy>
#include <QStandardPaths>

#include <sys/resource.h>

#include <csignal>

using namespace parlor::app;
using namespace parlor::test;

namespace {

constexpr int starter = 0;
constexpr int quickTry = 1;
constexpr auto starterFile = "Qwen3.5-4B-Q4_K_M.gguf";
constexpr auto starterRepository = "unsloth/Qwen3.5-4B-MTP-GGUF";

QByteArray weights() {
    return contentsOf(tinyModelFile());
}

QByteArray folderFile(const QString& name) {
    return contentsOf(tinyModelFolder() + u'/' + name);
}

QByteArray listingOf(const QString& file, qint64 bytes) {
    return QJsonDocument(QJsonArray{QJsonObject{{"type", "file"}, {"path", file}, {"size", bytes}, {"oid", "00"}}})
        .toJson();
}

QStringList filesUnder(const QString& folder) {
    QStringList names;
    for (QDirIterator files(folder, QDir::Files | QDir::Hidden, QDirIterator::Subdirectories); files.hasNext();)
        names << files.nextFileInfo().fileName();
    names.sort();
    return names;
}

} // namespace

class LibraryTest : public QObject, LibraryFixture {
    Q_OBJECT

    QString role(OfferList::Role role, int row = starter) const { return column(catalogue(), role).value(row); }

    void download(int row = starter) {
        catalogue()->download(row);
        settle();
    }

    void find(const QString& text) {
        library_->hub()->find(text);
        settle();
    }

    qint64 partialBytes() const {
        const QDir stage(library_->downloadFolder() + u'/' + starterRepository + "-Q4_K_M.partial");
        return stage.entryInfoList(QDir::Files).value(0).size();
    }

    void startAndHang() {
        hub_->hangAt = 100'000;
        catalogue()->download(starter);
        WAIT_UNTIL(partialBytes() == 100'000);
        hub_->hangAt = -1;
    }

    void removeAndSettle(const std::function<void()>& remove) {
        const QSignalSpy reported(library_.get(), &Library::problemChanged);
        remove();
        WAIT_UNTIL(!reported.isEmpty());
        settle();
    }

private slots:
    void init() {
        setUp();
        hub_->files = {{starterFile, weights()},
                       {"Qwen3.5-4B-Q4_K_S.gguf", "another"},
                       {"Qwen3.5-4B-IQ2_KS.gguf", "tiny"},
                       {"mmproj-Other-Q4_K_M.gguf", "another's projector"},
                       {"old/Qwen-Q4_K_M.gguf", "in a subfolder"},
                       {"README.md", "words"},
                       {"config.json", folderFile("config.json")},
                       {"tokenizer.json", folderFile("tokenizer.json")},
                       {"model.safetensors", folderFile("model.safetensors")}};
    }

    void cleanup() { library_.reset(); }

    void recommendsByMemoryAndSpeed_data() {
        QTest::addColumn<double>("gigabytes");
        QTest::addColumn<double>("speed"); // In GB/s; negative while it is unknown.
        QTest::addColumn<QString>("expected");
        QTest::newRow("4 GB") << 3.9 << 30.0 << "Qwen3.5 2B";
        QTest::newRow("too little for any") << 2.0 << 30.0 << "Qwen3.5 2B";
        QTest::newRow("8 GB, less the graphics' share") << 7.2 << 60.0 << "Qwen3.5 4B";
        QTest::newRow("8 GB, slow") << 8.2 << 12.0 << "Qwen3.5 2B";
        QTest::newRow("32 GB, at a reading pace") << 33.3 << 18.0 << "Qwen3.5 4B";
        QTest::newRow("16 GB") << 16.4 << 60.0 << "Qwen3.5 9B";
        QTest::newRow("16 GB, slower") << 16.4 << 30.0 << "Qwen3.5 4B";
        QTest::newRow("24 GB") << 24.9 << 60.0 << "Gemma 4 26B-A4B";
        QTest::newRow("32 GB, too slow for a dense 9B") << 33.3 << 30.0 << "Qwen3.6 35B-A3B";
        QTest::newRow("32 GB, not measured yet") << 33.3 << -1.0 << "Qwen3.5 4B";
        QTest::newRow("32 GB, no tuned kernels") << 33.3 << 0.0 << "Qwen3.5 2B";
    }
    void recommendsByMemoryAndSpeed() {
        QFETCH(double, gigabytes);
        QFETCH(double, speed);
        QFETCH(QString, expected);
        catalogue()->suit(
            {static_cast<std::uint64_t>(gigabytes * 1e9), speed < 0 ? std::nullopt : std::optional(speed * 1e9)});
        QCOMPARE(role(OfferList::Name), expected);
        QCOMPARE(column(catalogue(), OfferList::Label).mid(0, 3), (QStringList{"Recommended", "Quick try", ""}));
        QCOMPARE(column(catalogue(), OfferList::Label).count("Recommended"), 1);
        QCOMPARE(catalogue()->reason().contains("tokens/s"), speed > 0);
    }

    void aModelThatHasRunSetsTheExpectedSpeed() {
        LoadedModel model;
        model.info.path = "/models/a.gguf";
        model.info.activeBytes = 1'000'000'000;
        Speeds speeds;
        speeds.setModel(model);
        speeds.add({Measurement::WritingTrial, 1, 1, 0, 1.0 / 51, model.info.path});
        catalogue()->suit({16'000'000'000});
        catalogue()->measure(&speeds);
        QCOMPARE(role(OfferList::Name), "Qwen3.5 9B");
        VERIFY_MENTIONS(catalogue()->reason(), "about 10 tokens/s");
    }

    void openedModelsJoinOnceAndWithoutTheirNeighbours() {
        const QString theirs = home_->putModel(".lmstudio/models/a/b/Theirs.gguf");
        const QString link = home_->filePath("Link.gguf");
        QVERIFY(QFile::link(theirs, link));
        home_->putModel("odd/Neighbour.gguf");
        for (const char* name : {"config.json", "tokenizer.json", "model.safetensors"})
            home_->put("Folder/" + QString(name), folderFile(name));
        const QString gone = home_->putModel("Gone.gguf");
        restart();
        for (const QString& path : {theirs, link, gone, home_->putModel("odd/weights, 1.bin"),
                                    home_->putModel("Plain/model.gguf"), home_->filePath("Folder"), gone})
            library_->adopt(path);
        QVERIFY(QFile::remove(gone));
        restart();
        QCOMPARE(localNames(), (QStringList{"Folder", "Plain", "Theirs", "weights, 1.bin"}));
        QCOMPARE(localRole(LocalModels::Removable, "Plain"), "false");
        QCOMPARE(LibrarySettings().openedModels().size(), 5);
    }

    void readsNamesAndLinks_data() {
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* text, const char* expected) { QTest::newRow(text) << expected; };
        row(" a/b.c-GGUF\n", "a/b.c-GGUF  main");
        row("a/b:q8_0", "a/b q8_0 main");
        row("hf.co/a/b:Q4_K_M", "a/b Q4_K_M main");
        row("https://huggingface.co/a/b/?library=x#top", "a/b  main");
        row("https://huggingface.co/a/b/tree/main", "a/b  main");
        row("https://huggingface.co/a/b/tree/main/Q8_0/", "a/b Q8_0 main");
        row("https://huggingface.co/a/b/blob/main/README.md", "a/b  main");
        row("https://huggingface.co/a/b/blob/main/model.safetensors", "a/b safetensors main");
        row("https://huggingface.co/a/b/resolve/refs%2Fpr%2F1/x/m%20n.gguf?download=true", "a/b x/m n.gguf refs/pr/1");
        row("https://mirror.invalid/hub/a/b", "a/b  main");
        row("a/b@v2:Q8_0", "a/b Q8_0 v2");
        for (const char* other : {"qwen 4b", "../b", "a/..", "/a/b", "https://elsewhere.invalid/a/b",
                                  "https://huggingface.co/datasets/a/b"})
            row(other, "");
    }

    void readsNamesAndLinks() {
        const auto model = parseHubModel(QTest::currentDataTag(), "https://mirror.invalid/hub");
        QTEST(model ? QStringList({model->repository, model->variant, model->revision}).join(u' ') : "", "expected");
    }

    void knowsWhichQuantizationsRun() {
        for (const char* name :
             {"Q4_K_M", "UD-Q4_K_XL", "Q6_K", "Q8_0", "IQ4_XS", "FP16", "BF16", "MXFP4_MOE", "IQ2_M", "IQ3_XS",
              "UD-IQ1_S", "IQ3_XXS", "TQ1_0", "NVFP4", "safetensors", "UD-Q8_K_XL", "Q4_K_M_HQ", "Q4_KM"})
            QVERIFY2(canDecode(name), name);
        for (const char* name : {"IQ2_KS", "IQ4_K", "Q4_0_4_4"})
            QVERIFY2(!canDecode(name), name);
    }

    void hasNothingAgainstAnyFamilyThatRuns() {
        const QFileInfoList folders =
            QFileInfo(tinyModelFolder()).dir().entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot);
        QVERIFY(folders.size() > 20);
        for (const QFileInfo& folder : folders) {
            const QJsonObject config = QJsonDocument::fromJson(contentsOf(folder.filePath() + "/config.json")).object();
            QCOMPARE(obstacleIn({{"config", config}}, false), "");
        }
    }

    void fetchesOnlyTheChosenQuantization() {
        const QSignalSpy downloaded(library_.get(), &Library::downloaded);
        download();
        QCOMPARE(role(OfferList::Problem), "");
        QCOMPARE(downloaded.size(), 1);
        QCOMPARE(downloaded[0][0], role(OfferList::Path));
        QCOMPARE(contentsOf(role(OfferList::Path)), weights());
        QCOMPARE(catalogue()->downloads()->progress(), 1.0);
        const QString repository = starterRepository;
        QCOMPARE(hub_->weightBytesSent, weights().size());
        hub_->requests.removeDuplicates();
        QCOMPARE(hub_->requests,
                 (QStringList{"/api/models/" + repository + "/tree/main?recursive=true", "/api/models/" + repository,
                              '/' + repository + "/resolve/main/" + starterFile, "/storage/" + QString(starterFile)}));
    }

    void fetchesAFolderAfterAnotherDownload() {
        catalogue()->download(starter);
        catalogue()->download(quickTry);
        QCOMPARE(role(OfferList::Phase, quickTry).toInt(), Downloads::Waiting);
        QCOMPARE(library_->unfinished()->rowCount(), 2);
        settle();
        const QDir model(role(OfferList::Path, quickTry));
        QCOMPARE(model.entryList(QDir::Files), (QStringList{"config.json", "model.safetensors", "tokenizer.json"}));
        QCOMPARE(contentsOf(model.filePath("model.safetensors")), folderFile("model.safetensors"));
        restart();
        QCOMPARE(role(OfferList::Path, quickTry), model.path());
        QCOMPARE(role(OfferList::Phase).toInt(), Downloads::Finished);
    }

    void theProjectorComesWithItsModel() {
        hub_->files["mmproj-F16.gguf"] = "a projector";
        download();
        const QString projector = QFileInfo(role(OfferList::Path)).dir().filePath("mmproj-F16.gguf");
        QCOMPARE(contentsOf(projector), "a projector");
    }

    void aProjectorIsAddedToAnEarlierDownload() {
        download();
        hub_->files["mmproj-F16.gguf"] = "a projector";
        hub_->requests.clear();
        download();
        const QDir folder = QFileInfo(role(OfferList::Path)).dir();
        QCOMPARE(contentsOf(folder.filePath("mmproj-F16.gguf")), "a projector");
        QCOMPARE(hub_->requests.filter(starterFile), QStringList());
        QCOMPARE(readReceipt(folder.path()).value_or(OwnDownload()).files,
                 (QStringList{starterFile, "mmproj-F16.gguf"}));
        QVERIFY(!QFileInfo::exists(folder.path() + ".partial"));
    }

    void anEmbeddingModelArrivesWithItsPoolingAndIsTakenForSearch() {
        const QDir source(QString::fromStdString(referenceData("embedders/bert").string()));
        hub_->files.clear();
        for (QDirIterator files(source.path(), {"*.json", "*.safetensors"}, QDir::Files, QDirIterator::Subdirectories);
             files.hasNext();) {
            const QString path = files.next();
            hub_->files[source.relativeFilePath(path)] = contentsOf(path);
        }
        hub_->description = {{"pipeline_tag", "sentence-similarity"}, {"config", QJsonObject{{"model_type", "bert"}}}};
        QCOMPARE(local()->embedder(), "");
        library_->embedderOffers()->download(0);
        settle();
        QCOMPARE(column(library_->embedderOffers(), OfferList::Path).first(), local()->embedder());
        QCOMPARE(column(local(), LocalModels::Status), QStringList{"Searches your documents"});
        QCOMPARE(local()->usableCount(), 0);
    }

    void searchesAndOffersEachQuantization() {
        hub_->searchResults = {QJsonObject{{"id", "a/Chat-GGUF"}, {"downloads", 12345}, {"likes", 6}},
                               QJsonObject{{"id", "a/Embed-GGUF"}, {"pipeline_tag", "feature-extraction"}}};
        find(" c++ & 模型 ");
        QCOMPARE(
            hub_->requests,
            QStringList{"/api/models?search=c%2B%2B%20%26%20%E6%A8%A1%E5%9E%8B&filter=gguf&sort=downloads&limit=50"});
        QCOMPARE(column(library_->hub(), HubBrowser::Name), QStringList{"a/Chat-GGUF"});
        QCOMPARE(column(library_->hub(), HubBrowser::Popularity), QStringList{"12,345 downloads · 6 likes"});

        library_->hub()->openResult(0);
        settle();
        QCOMPARE(column(variants(), OfferList::Name),
                 (QStringList{"Q4_K_M", "Q4_K_S", "old_Qwen-Q4_K_M", "safetensors", "IQ2_KS"}));
        QCOMPARE(column(variants(), OfferList::Warning),
                 (QStringList{"", "", "", "", "Parlor cannot run IQ2_KS weights."}));
        library_->hub()->goBack();
        QCOMPARE(library_->hub()->view(), HubBrowser::Results);

        hub_->listingStatus = 403;
        find("qwen");
        VERIFY_MENTIONS(library_->hub()->problem(), "could not be searched (HTTP 403)");
    }

    void aLinkFetchesEveryPartAcrossPages() {
        hub_->pageSize = 2;
        const QStringList parts{"é #1-Q8_0-00001-of-00002.gguf", "é #1-Q8_0-00002-of-00002.gguf"};
        for (const QString& part : parts)
            hub_->files["Q8_0/" + part] = part.toUtf8();
        hub_->files["F16/lacks-a-part-F16-00001-of-00002.gguf"] = "half";
        find("https://huggingface.co/a/b/blob/main/Q8_0/" + QUrl::toPercentEncoding(parts[1]));
        QVERIFY(!column(variants(), OfferList::Name).contains("F16"));
        variants()->download(0);
        settle();
        VERIFY_MENTIONS(column(variants(), OfferList::Warning).value(0), "is not a model");
        variants()->download(0);
        settle();
        const QFileInfo first(column(variants(), OfferList::Path).value(0));
        QCOMPARE(first.fileName(), parts[0]);
        QCOMPARE(contentsOf(first.dir().filePath(parts[1])), parts[1].toUtf8());
        QCOMPARE(localNames(), QStringList{"é #1-Q8_0"});
    }

    void warnsBeforeAnyWeightsAreFetched_data() {
        QTest::addColumn<int>("row");
        QTest::addColumn<QByteArray>("description");
        QTest::addColumn<QByteArray>("listing");
        const auto row = [](const char* warning, int entry, const QByteArray& description,
                            const QByteArray& listing = {}) {
            QTest::newRow(warning) << entry << description << listing;
        };
        row("of memory", starter, "{}", listingOf(starterFile, 10 * static_cast<qint64>(parlor::installedMemory())));
        row("“mamba”", starter, R"({"gguf": {"architecture": "mamba"}})");
        row("“gpt2”", quickTry, R"({"config": {"model_type": "gpt2"}})");
        row("embedding model", starter, R"({"pipeline_tag": "sentence-similarity"})");
        row("awq", quickTry, R"({"config": {"model_type": "llama", "quantization_config": {"quant_method": "awq"}}})");
    }

    void warnsBeforeAnyWeightsAreFetched() {
        QFETCH(int, row);
        QFETCH(QByteArray, description);
        QFETCH(QByteArray, listing);
        hub_->description = QJsonDocument::fromJson(description).object();
        hub_->listing = listing;
        download(row);
        VERIFY_MENTIONS(role(OfferList::Warning, row), QTest::currentDataTag());
        QCOMPARE(hub_->requests.filter("/resolve/"), QStringList());
        QVERIFY(!QFileInfo::exists(library_->downloadFolder()));

        hub_->listing = {};
        download(row);
        QCOMPARE(role(OfferList::Phase, row).toInt(), Downloads::Finished);
    }

    void overrulingOneWarningDoesNotSilenceTheHeaders() {
        hub_->files[starterFile] = referenceFile("unknown-type.gguf");
        catalogue()->downloads()->start(catalogue()->modelAt(starter), true);
        settle();
        VERIFY_MENTIONS(role(OfferList::Warning), "Q8_K");
        QCOMPARE(role(OfferList::Phase).toInt(), Downloads::Absent);
        download();
        QCOMPARE(role(OfferList::Phase).toInt(), Downloads::Finished);
    }

    void aWaitIsShownAndCanBeLeft() {
        const MockHub::Refusal busy{429, "Retry-After: 300"};
        hub_->weightRefusals = {busy};
        catalogue()->download(starter);
        WAIT_UNTIL(catalogue()->progressText().endsWith("s: the hub is busy (HTTP 429)"));
        catalogue()->pause(starter);
        settle();
        QCOMPARE(role(OfferList::Problem), "");

        hub_->listingRefusals = {busy};
        library_->hub()->find("qwen");
        WAIT_UNTIL(library_->hub()->wait().startsWith("Trying again in"));
        library_->hub()->goBack();
        QVERIFY(!library_->hub()->isBusy() && library_->hub()->wait().isEmpty());

        // Quitting.
        hub_->weightRefusals = {busy};
        catalogue()->download(starter);
        WAIT_UNTIL(catalogue()->progressText().startsWith("Trying again in"));
        restart();
        WAIT_UNTIL(QDir(library_->downloadFolder()).isEmpty());
    }

    void goesOnByItselfAfterABreak_data() {
        QTest::addColumn<bool>("ignoreRanges");
        QTest::newRow("with a range") << false;
        QTest::newRow("from a server without ranges") << true;
    }

    void goesOnByItselfAfterABreak() {
        QFETCH(bool, ignoreRanges);
        startAndHang();
        hub_->ignoreRanges = ignoreRanges;
        hub_->hangUp();
        settle();
        QCOMPARE(hub_->weightOffsets.last(), 100'000);
        QCOMPARE(contentsOf(role(OfferList::Path)), weights());
        QCOMPARE(catalogue()->downloads()->progress(), 1.0);
    }

    void resumesFromHalfway() {
        hub_->cutAt = weights().size() / 2;
        download();
        VERIFY_MENTIONS(role(OfferList::Problem), "What has arrived is kept");
        QCOMPARE(localNames(), QStringList());

        const qint64 half = std::exchange(hub_->cutAt, -1);
        download();
        QCOMPARE(hub_->weightOffsets.last(), half);
        QCOMPARE(contentsOf(role(OfferList::Path)), weights());
    }

    void aPausedDownloadCanBeDeleted() {
        startAndHang();
        catalogue()->pause(starter);
        settle();
        QCOMPARE(role(OfferList::Problem), "");
        QCOMPARE(role(OfferList::Phase).toInt(), Downloads::Paused);
        QCOMPARE(partialBytes(), 100'000);
        QCOMPARE(role(OfferList::Size), "100 kB of 209 kB");
        removeAndSettle([this] { library_->removeUnfinished(0); });
        QCOMPARE(library_->unfinished()->rowCount(), 0);
        QVERIFY(QDir(library_->downloadFolder()).isEmpty());
    }

    void resumesAfterQuitting() {
        startAndHang();
        restart();
        QCOMPARE(column(library_->unfinished(), OfferList::Name), QStringList{starterRepository + QString(":Q4_K_M")});
        library_->unfinished()->download(0);
        settle();
        QCOMPARE(hub_->weightOffsets.last(), 100'000);
        QCOMPARE(contentsOf(role(OfferList::Path)), weights());
    }

    void startsAgainIfTheFileHasChanged() {
        startAndHang();
        restart();
        hub_->files[starterFile].append("new");
        download();
        QCOMPARE(contentsOf(role(OfferList::Path)), weights() + "new");
        QCOMPARE(QFileInfo(role(OfferList::Path)).dir().entryList(QDir::Files), QStringList{starterFile});
    }

    void twoProgramsDoNotWriteOneFile() {
        startAndHang();
        Library other;
        other.catalogue()->download(starter);
        WAIT_UNTIL(!other.catalogue()->isDownloading());
        VERIFY_MENTIONS(column(other.catalogue(), OfferList::Problem).first(), "being downloaded already");
        QCOMPARE(partialBytes(), 100'000);
        catalogue()->pause(starter);
        settle();
    }

    void failuresLeaveNoModel_data() {
        using Fault = std::function<void(MockHub&)>;
        QTest::addColumn<Fault>("fault");
        const auto row = [](const char* message, const Fault& fault) { QTest::newRow(message) << fault; };
        row("(HTTP 401). Check the name. If the model is private", [](MockHub& hub) { hub.listingStatus = 401; });
        row("The hub has no unsloth/", [](MockHub& hub) { hub.listingStatus = 404; });
        row("is gated (HTTP 401)", [](MockHub& hub) { hub.gateToken = "secret"; });
        row("(HTTP 429). Try again in a few minutes", [](MockHub& hub) { hub.status = 429; });
        row("HTTP 503", [](MockHub& hub) { hub.status = 503; });
        row("sign-in page", [](MockHub& hub) { hub.listing = "<html>Welcome to the hotel</html>"; });
        row("neither GGUF nor safetensors", [](MockHub& hub) { hub.listing = listingOf("pytorch_model.bin", 9); });
        row("no Q4_K_M weights. It has Q8_0.", [](MockHub& hub) { hub.listing = listingOf("a.q8_0.gguf", 9); });
        row("hash is wrong", [](MockHub& hub) { hub.wrongBytes = weights().replace(99'999, 4, "xxxx"); });
        row("than it had listed", [](MockHub& hub) { hub.wrongBytes = weights() + "x"; });
        row("cut short", [](MockHub& hub) { hub.wrongBytes = weights().left(10); });
        row("in a circle", [](MockHub& hub) { hub.redirectTo = starterFile; });
        row("not secure", [](MockHub& hub) { hub.redirectTo = QUrl::fromLocalFile(tinyModelFile()).toEncoded(); });
    }

    void failuresLeaveNoModel() {
        QFETCH(std::function<void(MockHub&)>, fault);
        fault(*hub_);
        download();
        VERIFY_MENTIONS(role(OfferList::Problem), QTest::currentDataTag());
        QCOMPARE(role(OfferList::Path), "");
        QCOMPARE(localNames(), QStringList());

        hub_->listingStatus = hub_->status = 200;
        hub_->listing = hub_->wrongBytes = hub_->gateToken = {};
        hub_->redirectTo = {};
        download();
        QCOMPARE(role(OfferList::Problem), "");
        QCOMPARE(contentsOf(role(OfferList::Path)), weights());
    }

    void checksTheFreeSpaceFirst() {
        hub_->listing = listingOf(starterFile, 9'000'000'000'000'000);
        download();
        download();
        VERIFY_MENTIONS(role(OfferList::Problem), "The download needs 9000000.0 GB");
        QCOMPARE(hub_->weightOffsets.size(), 0);
        QVERIFY(QDir(library_->downloadFolder()).isEmpty());
    }

    void aDiskThatFillsUpKeepsWhatArrived() {
        {
            // Writes fail past this size, as they do on a full disk.
            rlimit limit{};
            getrlimit(RLIMIT_FSIZE, &limit);
            const rlimit tight{100'000, limit.rlim_max};
            std::signal(SIGXFSZ, SIG_IGN);
            setrlimit(RLIMIT_FSIZE, &tight);
            const auto restore = qScopeGuard([&limit] { setrlimit(RLIMIT_FSIZE, &limit); });
            download();
        }
        VERIFY_MENTIONS(role(OfferList::Problem), "If the disk is full");
        QCOMPARE(localNames(), QStringList());
        download();
        QCOMPARE(hub_->weightOffsets.last(), 100'000);
        QCOMPARE(contentsOf(role(OfferList::Path)), weights());
    }

    void theTokenGoesToTheHubAlone() {
        hub_->gateToken = "hf_secret";
        library_->setToken(" hf_secret\n");
        restart();
        download();
        QCOMPARE(contentsOf(role(OfferList::Path)), weights());
        QCOMPARE(hub_->hubTokens, QStringList(4, "hf_secret"));
        QCOMPARE(hub_->storageTokens, QStringList());

        const QFile stored(QStandardPaths::locate(QStandardPaths::AppConfigLocation, "hub-token"));
        QCOMPARE(stored.permissions(), QFile::ReadOwner | QFile::WriteOwner | QFile::ReadUser | QFile::WriteUser);
        library_->setToken("two words");
        VERIFY_MENTIONS(library_->property("problem").toString(), "not an access token");
        library_->setToken("");
        QVERIFY(!stored.exists());
    }

    void deletesOnlyWhatItDownloaded() {
        home_->putModel(".lmstudio/models/unsloth/Theirs/a.gguf");
        library_->setDownloadFolder(home_->filePath(".lmstudio/models"));
        download();
        saved(QFileInfo(role(OfferList::Path)).dir().filePath("notes.txt"), "mine");
        library_->setDownloadFolder("");
        restart();
        QCOMPARE(column(local(), LocalModels::Removable), (QStringList{"false", "true"}));

        library_->removeLocal(0);
        removeAndSettle([this] { library_->removeLocal(1); });
        QCOMPARE(filesUnder(home_->filePath(".lmstudio")), (QStringList{"a.gguf", "notes.txt"}));
        QCOMPARE(role(OfferList::Phase).toInt(), Downloads::Absent);
    }

    void neverDownloadsOverSomeoneElsesFolder() {
        const QString theirs = home_->put("shared/HuggingFaceTB/SmolLM2-135M-Instruct/config.json", "theirs");
        library_->setDownloadFolder(home_->filePath("shared"));
        download(quickTry);
        VERIFY_MENTIONS(role(OfferList::Problem, quickTry), "files that Parlor did not download");
        QCOMPARE(contentsOf(theirs), "theirs");
    }
};

QTEST_GUILESS_MAIN(LibraryTest)
#include "library_test.moc"
