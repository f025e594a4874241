#include "app/desktop/desktop.h"
#include "app/storage/paths.h"
#include "engine/session/tuning.h"
#include "tests/app/mock_hub.h"
#include "tests/app/temporary_home.h"
#include "tests/qml/off_screen.h"

#include <QQuickItem>
#include <QStandardPaths>

using namespace parlor::app;
using namespace parlor::test;

/// The library's pages over the real objects, off screen. Any warning fails a test.
class LibraryWindowTest : public QObject, public OffScreen {
    Q_OBJECT

    std::unique_ptr<TemporaryHome> home_;
    std::unique_ptr<MockHub> hub_;
    std::unique_ptr<Desktop> desktop_;

    ModelController& models() const { return desktop_->models(); }
    Library& library() const { return desktop_->library(); }

    void launch(bool asALaptop = true) {
        desktop_ = std::make_unique<Desktop>();
        if (asALaptop)
            desktop_->library().catalogue()->suit({8'000'000'000, 30e9});
        window_ = desktop_->show();
        QVERIFY(window_);
        QVERIFY(QTest::qWaitForWindowActive(window_, patienceMs));
        settle();
    }

    void settle() const {
        WAIT_UNTIL(!library().local()->isSearching() && !library().hub()->isBusy() &&
                   !library().catalogue()->isDownloading() && !models().isLoading());
        draw();
    }

    /// The first visible one, in a dialog if any has one.
    QQuickItem* item(const QString& name) const {
        settle();
        QList<QQuickItem*> pending = window_->contentItem()->childItems();
        std::ranges::stable_sort(pending, std::greater(), &QQuickItem::z);
        while (!pending.isEmpty()) {
            QQuickItem* next = pending.takeFirst();
            if (next->isVisible() && next->objectName() == name)
                return next;
            pending = next->childItems() + pending;
        }
        return nullptr;
    }

    void click(const QString& name) const {
        const QQuickItem* target = item(name);
        QVERIFY2(target, qPrintable(name));
        QTest::mouseClick(window_, Qt::LeftButton, {}, target->mapToScene(target->boundingRect().center()).toPoint());
        settle();
    }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const {
        QTest::keyClick(window_, key, modifiers);
        settle();
    }

private slots:
    void init() {
        failOnAnyWarning();
        home_ = std::make_unique<TemporaryHome>();
        hub_ = std::make_unique<MockHub>();
        qputenv("HF_ENDPOINT", hub_->endpoint().toUtf8());
    }

    void cleanup() {
        failOnAnyWarning();
        desktop_.reset();
    }

    void theWelcomePageOffersLmStudiosModels() {
        const QString first = home_->putModel(".lmstudio/models/a/b/<img src=a.png>.gguf");
        home_->putModel(".lmstudio/models/a/b/Second-1.gguf");
        const QString last = home_->putModel(".lmstudio/models/a/b/Second-2.gguf");
        launch();
        QVERIFY(!item("catalogueButton"));
        click("localModel");
        QCOMPARE(models().path(), first);

        press(Qt::Key_O, Qt::ControlModifier);
        sendKeys("sec");
        press(Qt::Key_Down);
        press(Qt::Key_Return);
        QCOMPARE(models().path(), last);
        QCOMPARE(window_->activeFocusItem(), item("composer"));

        click("modelButton");
        QCOMPARE(library().local()->rowCount(), 3);
        QVERIFY(!item("deleteModel"));
        click("unloadModel");
        WAIT_UNTIL(!models().isLoaded());
        QCOMPARE(hub_->requests, QStringList());
    }

    void theWelcomePageTimesTheMemoryAndKeepsABegunDownloadInSight() {
        launch(false);
        const QQuickItem* reason = item("recommendationReason");
        if (parlor::estimateDecodingSpeed() > 0)
            WAIT_UNTIL(reason->property("text").toString().contains("tokens/s"));

        hub_->files = {{"Tiny-Q4_K_M.gguf", contentsOf(tinyModelFile())}};
        hub_->cutAt = 5000;
        library().catalogue()->suit({8'000'000'000, 30e9});
        click("catalogueButton");
        library().catalogue()->suit({16'000'000'000, 60e9});
        settle();
        QStringList shown;
        for (const QQuickItem* card : item("catalogueCards")->childItems().first()->childItems())
            if (card->isVisible() && card->property("name").isValid())
                shown << card->property("name").toString();
        QCOMPARE(shown, (QStringList{"Qwen3.5 9B", "SmolLM2 135M Instruct", "Qwen3.5 4B"}));
    }

    void aModelOpenedFromTheWelcomePageJoinsTheLibrary() {
        const QString mine = home_->putModel("Mine.gguf");
        home_->putModel("Neighbour.gguf");
        launch();
        click("openOwnModel");
        press(Qt::Key_L, Qt::ControlModifier);
        sendKeys("~/Mine.gguf");
        press(Qt::Key_Return);
        QCOMPARE(models().path(), mine);

        desktop_.reset();
        launch();
        QCOMPARE(library().local()->rowCount(), 1);
        click("localModel");
        QCOMPARE(models().path(), mine);

        click("modelButton");
        click("Folders and token");
        click("removeFolder");
        QCOMPARE(library().local()->rowCount(), 0);
        QVERIFY(QFile::exists(mine));
    }

    void aModelThatFailsToOpenStaysOutOfTheLibrary() {
        launch();
        models().open(home_->put("Broken.gguf", "not a model"));
        settle();
        QVERIFY(!models().problem().isEmpty());
        QCOMPARE(LibrarySettings().openedModels(), QStringList());
    }

    void theSettingLocksTheWeightsAndLetsThemGo() {
#ifdef PARLOR_SANITIZED
        QSKIP("A sanitizer ignores mlock");
#endif
        const auto lockedBytes = [] {
            const QString status = contentsOf("/proc/self/status");
            return QRegularExpression(R"(VmLck:\s*(\d+))").match(status).captured(1).toLongLong() * 1024;
        };
        launch();
        for (const QString& path : {tinyModelFile(), tinyModelFolder()}) {
            models().open(path);
            settle();
            QCOMPARE(lockedBytes(), 0);
            desktop_->settings().speed()->setLockWeights(true);
            settle();
            QCOMPARE(models().notice(), "");
            QCOMPARE_GE(lockedBytes(), static_cast<qint64>(parlor::ModelFile(pathOf(path)).info().weightBytes));
            desktop_->settings().speed()->setLockWeights(false);
            settle();
            QCOMPARE(lockedBytes(), 0);
        }
    }

    void searchesDownloadsAndDeletes() {
        hub_->searchResults = {QJsonObject{{"id", "a/Tiny-GGUF"}}};
        hub_->files = {{"Tiny-Q4_K_M.gguf", contentsOf(tinyModelFile())}, {"Tiny-Q2_K.gguf", "smaller"}};
        launch();
        click("moreModels");
        sendKeys("tiny");
        settle();
        QCOMPARE(hub_->requests, QStringList());
        press(Qt::Key_Return);
        QVERIFY(item("hubResult"));
        press(Qt::Key_Down);
        press(Qt::Key_Return);
        click("offerButton");
        QCOMPARE(models().name(), "Tiny-Q4_K_M");

        const QString path = models().path();
        click("modelButton");
        click("deleteModel");
        QVERIFY(QFile::exists(path));
        click("confirmDelete");
        WAIT_UNTIL(!models().isLoaded() && library().local()->rowCount() == 0);
        QVERIFY(!QFile::exists(path));
    }

    void aFailureIsToldWithTheLibraryClosed() {
        hub_->listingStatus = 429;
        launch();
        click("catalogueButton");
        VERIFY_MENTIONS(models().problem(), "HTTP 429");
    }

    void aHeadersWarningIsToldWithTheLibraryClosed() {
        hub_->files = {{"Tiny-Q4_K_M.gguf", referenceFile("unknown-type.gguf")}};
        launch();
        click("catalogueButton");
        VERIFY_MENTIONS(models().problem(), "Q8_K");
    }

    void aWaitIsShownInFull() {
        hub_->files = {{"Tiny-Q4_K_M.gguf", contentsOf(tinyModelFile())}};
        hub_->weightRefusals = {{429, "Retry-After: 300"}};
        launch();
        const QQuickItem* progress = item("offerProgress");
        library().catalogue()->download(0);
        WAIT_UNTIL(progress->property("text").toString().endsWith("the hub is busy (HTTP 429)"));
        draw();
        QVERIFY(!progress->property("truncated").toBool());
        library().catalogue()->pause(0);
        settle();
    }

    void aTokenThatCannotBeSavedStaysInItsField() {
        home_->put(".cache/huggingface/token", "hf_login");
        QVERIFY(QDir().mkpath(QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation) + "/hub-token"));
        launch();
        click("modelButton");
        click("Folders and token");
        VERIFY_MENTIONS(item("hubToken")->property("placeholderText").toString(), "hf auth login");
        click("hubToken");
        sendKeys("hf_secret");
        press(Qt::Key_Return);
        VERIFY_MENTIONS(library().property("problem").toString(), "hub-token could not be written");
        QCOMPARE(item("hubToken")->property("text"), "hf_secret");
    }

    void setsTheFoldersAndTheToken() {
        home_->putModel("mine/a.gguf");
        QVERIFY(QDir(home_->path()).mkdir("big"));
        launch();
        click("modelButton");
        click("Folders and token");
        click("addFolder");
        sendKeys("~/mine");
        click("pickButton");
        QCOMPARE(library().local()->rowCount(), 1);
        click("changeDownloadFolder");
        sendKeys("big");
        click("pickButton");
        QCOMPARE(library().downloadFolder(), home_->filePath("big"));
        click("removeFolder");
        QCOMPARE(library().local()->rowCount(), 0);

        click("hubToken");
        sendKeys("hf_secret");
        press(Qt::Key_Return);
        QCOMPARE(LibrarySettings().token(), "hf_secret");
        click("forgetToken");
        QVERIFY(!library().hasToken());
    }
};

QTEST_MAIN(LibraryWindowTest)
#include "library_window_test.moc"
