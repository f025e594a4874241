#include "app/library/catalogue.h"
#include "app/library/model_browser.h"
#include "tests/app/fixtures.h"
#include "tests/app/mock_hub.h"

#include <QAbstractItemModelTester>
#include <QDir>
#include <QSignalSpy>
#include <QTemporaryDir>

using namespace parlor::app;
using namespace parlor::test;

namespace {

constexpr int starter = 0;
constexpr int quickTry = 1;
constexpr auto starterFile = "Llama-3.2-3B-Instruct-Q4_K_M.gguf";

QByteArray weights() {
    QByteArray bytes;
    for (int number = 0; number < 50'000; ++number)
        bytes += QByteArray::number(number);
    return bytes;
}

} // namespace

class LibraryTest : public QObject {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> folder_;
    std::unique_ptr<MockHub> hub_;
    std::unique_ptr<Catalogue> catalogue_;

    void restart() {
        catalogue_.reset();
        catalogue_ = std::make_unique<Catalogue>(":/catalogue.json", hub_->endpoint(), folder_->path());
        new QAbstractItemModelTester(catalogue_.get(), catalogue_.get());
    }

    QString role(Catalogue::Role role, int row = starter) const { return catalogue_->index(row).data(role).toString(); }

    void download(int row = starter) {
        catalogue_->download(row);
        WAIT_UNTIL(!catalogue_->isDownloading());
    }

    qint64 partialBytes() const {
        const QDir stage(folder_->filePath("bartowski/Llama-3.2-3B-Instruct-GGUF-Q4_K_M.partial"));
        return stage.entryInfoList(QDir::Files).value(0).size();
    }

    void startAndHang() {
        hub_->hangAfter = 100'000;
        catalogue_->download(starter);
        WAIT_UNTIL(partialBytes() == 100'000);
        hub_->hangAfter = -1;
    }

private slots:
    void init() {
        QTest::failOnWarning(QRegularExpression(".*"));
        folder_ = std::make_unique<QTemporaryDir>(QDir::tempPath() + "/模型 #1 100% XXXXXX");
        hub_ = std::make_unique<MockHub>();
        hub_->files = {{starterFile, weights()},
                       {"Llama-3.2-3B-Instruct-Q4_K_S.gguf", "another"},
                       {"Llama-3.2-3B-Instruct-IQ4_K_M.gguf", "another"},
                       {"mmproj-Llama-Q4_K_M.gguf", "a projector"},
                       {"old/Llama-Q4_K_M.gguf", "in a subfolder"},
                       {"README.md", "words"},
                       {"config.json", "{}"},
                       {"tokenizer.json", "[]"},
                       {"model.safetensors", weights()}};
        restart();
    }

    void fetchesOnlyTheChosenQuantization() {
        const QSignalSpy downloaded(catalogue_.get(), &Catalogue::downloaded);
        download();
        QCOMPARE(role(Catalogue::Problem), "");
        QCOMPARE(downloaded.size(), 1);
        QCOMPARE(downloaded[0][0], role(Catalogue::Path));
        QCOMPARE(contentsOf(role(Catalogue::Path)), weights());
        QCOMPARE(catalogue_->progress(), 1.0);
        QCOMPARE(hub_->requests,
                 (QStringList{"/api/models/bartowski/Llama-3.2-3B-Instruct-GGUF/tree/main",
                              "/bartowski/Llama-3.2-3B-Instruct-GGUF/resolve/main/" + QString(starterFile),
                              "/storage/" + QString(starterFile)}));
    }

    void fetchesAFolder() {
        download(quickTry);
        const QDir model(role(Catalogue::Path, quickTry));
        QCOMPARE(model.entryList(QDir::Files), (QStringList{"config.json", "model.safetensors", "tokenizer.json"}));
        QCOMPARE(contentsOf(model.filePath("model.safetensors")), weights());
        restart();
        QCOMPARE(role(Catalogue::Path, quickTry), model.path());
    }

    void resumesAfterABreak_data() {
        QTest::addColumn<bool>("ignoreRanges");
        QTest::newRow("with a range") << false;
        QTest::newRow("from a server without ranges") << true;
    }

    void resumesAfterABreak() {
        QFETCH(bool, ignoreRanges);
        startAndHang();
        hub_->hangUp();
        WAIT_UNTIL(!catalogue_->isDownloading());
        VERIFY_MENTIONS(role(Catalogue::Problem), "what has arrived is kept");
        QCOMPARE(role(Catalogue::Path), "");

        hub_->ignoreRanges = ignoreRanges;
        download();
        QCOMPARE(hub_->weightOffsets, (QList<qint64>{0, 100'000}));
        QCOMPARE(contentsOf(role(Catalogue::Path)), weights());
        QCOMPARE(catalogue_->progress(), 1.0);
    }

    void cancelKeepsWhatArrived() {
        startAndHang();
        catalogue_->cancel();
        WAIT_UNTIL(!catalogue_->isDownloading());
        QCOMPARE(role(Catalogue::Problem), "");
        QCOMPARE(role(Catalogue::Path), "");
        QCOMPARE(role(Catalogue::Partial), "true");
        QCOMPARE(partialBytes(), 100'000);
    }

    void resumesAfterQuitting() {
        startAndHang();
        restart();
        download();
        QCOMPARE(hub_->weightOffsets, (QList<qint64>{0, 100'000}));
        QCOMPARE(contentsOf(role(Catalogue::Path)), weights());
    }

    void startsAgainIfTheFileHasChanged() {
        startAndHang();
        restart();
        hub_->files[starterFile].prepend("new");
        download();
        QCOMPARE(contentsOf(role(Catalogue::Path)), "new" + weights());
        QCOMPARE(QFileInfo(role(Catalogue::Path)).dir().entryList(QDir::Files), QStringList{starterFile});
    }

    void failuresLeaveNoModel_data() {
        using Fault = std::function<void(MockHub&)>;
        QTest::addColumn<QString>("message");
        QTest::addColumn<Fault>("fault");
        const auto row = [](const char* message, const Fault& fault) { QTest::newRow(message) << message << fault; };
        row("HTTP 401", [](MockHub& hub) { hub.listingStatus = 401; });
        row("HTTP 404", [](MockHub& hub) { hub.listingStatus = 404; });
        row("gated", [](MockHub& hub) { hub.status = 403; });
        row("in a few minutes", [](MockHub& hub) { hub.status = 429; });
        row("HTTP 503", [](MockHub& hub) { hub.status = 503; });
        row("sign-in page", [](MockHub& hub) { hub.listing = "<html>Welcome to the hotel</html>"; });
        row("no Q4_K_M weights", [](MockHub& hub) { hub.listing = "[]"; });
        row("hash is wrong", [](MockHub& hub) { hub.wrongBytes = weights().replace(9, 1, "x"); });
        row("than it had listed", [](MockHub& hub) { hub.wrongBytes = weights() + "x"; });
        row("cut short", [](MockHub& hub) { hub.wrongBytes = weights().left(10); });
        row("The download needs 9000000.0 GB", [](MockHub& hub) {
            hub.listing = R"([{"type": "file", "path": "a-Q4_K_M.gguf", "size": 9000000000000000, "oid": "00"}])";
        });
    }

    void failuresLeaveNoModel() {
        QFETCH(QString, message);
        QFETCH(std::function<void(MockHub&)>, fault);
        fault(*hub_);
        download();
        VERIFY_MENTIONS(role(Catalogue::Problem), message);
        QCOMPARE(role(Catalogue::Path), "");

        hub_->listingStatus = hub_->status = 200;
        hub_->listing = hub_->wrongBytes = {};
        download();
        QCOMPARE(role(Catalogue::Problem), "");
        QCOMPARE(contentsOf(role(Catalogue::Path)), weights());
    }

    void browserListsFoldersAndModels() {
        saved(folder_->filePath("é.GGUF"), "1234");
        saved(folder_->filePath("notes.txt"), "no model");
        saved(folder_->filePath("plain/a.gguf"), "");
        saved(folder_->filePath("Smol/config.json"), "{}");
        saved(folder_->filePath("Smol/model.safetensors"), "");

        ModelBrowser browser;
        const QAbstractItemModelTester tester(&browser);
        const QSignalSpy picked(&browser, &ModelBrowser::picked);
        browser.browseNear(folder_->filePath("é.GGUF"));
        QStringList rows;
        for (int row = 0; row < browser.rowCount(); ++row)
            rows << browser.index(row).data(ModelBrowser::Name).toString() + ": " +
                        browser.index(row).data(ModelBrowser::Detail).toString();
        QCOMPARE(rows, (QStringList{"plain: ", "Smol: Model folder", "é.GGUF: 4 bytes"}));

        browser.activate("plain");
        QCOMPARE(browser.folder(), folder_->filePath("plain"));
        QVERIFY(picked.isEmpty());
        browser.goUp();
        browser.activate("Smol");
        browser.activate(QUrl::fromLocalFile(folder_->filePath("é.GGUF")).toEncoded());
        QCOMPARE(picked.size(), 2);
        QCOMPARE(picked[0][0], folder_->filePath("Smol"));
        QCOMPARE(picked[1][0], folder_->filePath("é.GGUF"));
    }
};

QTEST_GUILESS_MAIN(LibraryTest)
#include "library_test.moc"
