#include "app/desktop/graphics.h"
#include "tests/app/mock_hub.h"
#include "tests/app/temporary_home.h"
#include "tests/qml/shown_window.h"

#include <QJsonDocument>

using namespace parlor::app;
using namespace parlor::test;

/// A new user's first day, by mouse and keyboard, in a window on an X server and with a real model. If
/// PARLOR_SCREENSHOTS names a folder, each screen is saved there in both themes and at 800×600.
class FirstDayTest : public QObject, public ShownWindow {
    Q_OBJECT

    const QString pdf_ = QString::fromStdString(referenceData("attachments/partly_scanned.pdf").string());

    void launch() {
        desktop_ = std::make_unique<Desktop>();
        desktop_->models().reopenLast();
        window_ = desktop_->show();
        QVERIFY(window_);
        window_->requestActivate();
        QVERIFY(QTest::qWaitForWindowActive(window_, patienceMs));
    }

    void picture(const QString& name) const {
        const QString folder = qEnvironmentVariable("PARLOR_SCREENSHOTS");
        if (folder.isEmpty())
            return;
        const auto take = [&](const QString& variant, Settings::Appearance appearance, QSize size) {
            settings().setAppearance(appearance);
            window_->resize(size);
            QTest::qWait(200);
            window_->grabWindow().save(folder + u'/' + name + variant + ".png");
        };
        const QSize usual = window_->size();
        take("-dark", Settings::Dark, usual);
        take("-small", Settings::Light, {800, 600});
        take("", Settings::System, usual);
    }

    void awaitMessages(int count) const { WAIT_UNTIL(messages().size() == count && !chat().isReplying()); }

    /// The button of that name in a row of the chat.
    void clickIn(int row, const QString& name) const {
        for (QQuickItem* each : visibleItems()) {
            const QQuickItem* message = each;
            while (message != nullptr && !message->property("isLast").isValid())
                message = message->parentItem();
            if (each->objectName() == name && message != nullptr && message->property("index") == row) {
                each->forceActiveFocus(); // Scrolls to it.
                visibleItems();
                QTest::mouseClick(window_, Qt::LeftButton, {}, areaOf(each).center().toPoint());
                return;
            }
        }
        QFAIL(qPrintable(name));
    }

    void getAModel() const {
        picture("welcome");
        click("moreModels");
        picture("catalogue");
        enter("HuggingFaceTB/SmolLM2-135M-Instruct");
        WAIT_UNTIL(item("offerButton") && desktop_->library().hub()->variants()->rowCount() == 1);
        picture("offer");
        click("offerButton");
        WAIT_UNTIL(desktop_->models().isLoaded());
        QVERIFY(desktop_->models().path().startsWith(home_->path()));
        picture("ready");
        press(Qt::Key_Comma, Qt::ControlModifier);
        enter("0"); // The temperature.
        picture("settings");
        showSettings("This model");
        picture("more-settings");
        press(Qt::Key_Escape);
        press(Qt::Key_Escape);
        values().replyLimit()->set(120);
    }

    void askAboutAPdf() const {
        click("attach");
        picture("attach");
        enter(pdf_);
        awaitFiles();
        VERIFY_MENTIONS(textOf("attachmentSummary"), "4 pages");
        type("What is the fare?");
        picture("draft");
        click("attachment");
        picture("pages");
        press(Qt::Key_Escape);
        press(Qt::Key_Return);
        awaitMessages(2);
        VERIFY_MENTIONS(messages()[1].text(), "5");
        enter("Write a Python function that adds up the fares of a family.");
        awaitMessages(4);
        picture("chat");
    }

    void editAndSwitchBranches() const {
        const QList<ChatMessage> before = messages();
        clickIn(0, "edit");
        press(Qt::Key_A, Qt::ControlModifier);
        type("What do dogs pay?");
        QVERIFY(areaOf(item("transcript")).contains(areaOf(item("messageEditor"))));
        picture("edit");
        press(Qt::Key_Return);
        awaitMessages(2);
        VERIFY_MENTIONS(messages()[1].text().toLower(), "dog");
        QCOMPARE(messages()[0].attachments(), before[0].attachments());
        clickIn(0, "previousBranch");
        QCOMPARE(messages().size(), 4);
        QCOMPARE(messages().last().text(), before.last().text());
        clickIn(0, "nextBranch");
        QCOMPARE(messages().first().text(), "What do dogs pay?");
    }

    void branchFromAToken() const {
        const RatedToken first = chat().tokensOf(1)->tokens.first();
        clickIn(1, "lookInside");
        click("showPrompt");
        VERIFY_MENTIONS(textOf("promptText"), "[Page 3]\nThe fare is 5 €.");
        picture("prompt");
        press(Qt::Key_Escape);
        const auto point = [this] {
            QTest::mouseMove(window_, {1, 1});
            QTest::mouseMove(window_, areaOf(item("tokenText")).topLeft().toPoint() + QPoint(2, 8));
            // Where the pointer last rested, another token's alternatives may still show.
            WAIT_UNTIL(item("alternative", 1) && item("tokenText")->property("place") == 0);
        };
        point();
        picture("inside");
        point();
        click("alternative", 1);
        awaitMessages(2);
        QCOMPARE(chat().tokensOf(1)->tokens.first().chosen, first.likeliest[1]);
        QVERIFY(messages()[1].text().startsWith(first.likeliest[1].spelling));
    }

    void searchAndExport(const QString& branched) const {
        press(Qt::Key_K, Qt::ControlModifier);
        enter("adds up the fares");
        QCOMPARE(messages().size(), 4);
        WAIT_UNTIL(item("currentMatch"));
        picture("search");
        press(Qt::Key_K, Qt::ControlModifier);
        press(Qt::Key_Escape);
        click("chatMenu");
        picture("menu");
        click("export");
        WAIT_UNTIL(item("exportJson"));
        click("exportJson");
        picture("export");
        enter("~/fares");
        WAIT_UNTIL(QFile::exists(home_->filePath("fares.json")));
        QStringList exported;
        const QJsonDocument json = QJsonDocument::fromJson(contentsOf(home_->filePath("fares.json")));
        for (const QJsonValue message : json["messages"].toArray())
            exported << message["content"].toString();
        QCOMPARE(exported.size(), 7);
        QCOMPARE(exported.first(), "What is the fare?");
        QCOMPARE(exported.last(), branched);
    }

    void lookAround() const {
        press(Qt::Key_F, Qt::ControlModifier);
        type("fare");
        WAIT_UNTIL(item("currentMatch"));
        picture("find");
        press(Qt::Key_Escape);
        press(Qt::Key_F1);
        picture("keys");
        press(Qt::Key_Escape);
        click("modelButton");
        WAIT_UNTIL(item("localModel") && !desktop_->library().local()->isSearching());
        picture("library");
        click("Folders and token");
        picture("folders");
        press(Qt::Key_L, Qt::ControlModifier);
        picture("picker");
    }

public:
    static void initMain() {
        ShownWindow::initMain();
        qputenv("QT_QPA_PLATFORM", "xcb");
    }

private slots:
    void initTestCase() { SKIP_WITHOUT_REAL_MODEL(); }
    void cleanup() { close(); }

    void aNewUserFindsTheirWay() {
        failOnAnyWarning();
        QLocale::setDefault(QLocale("en_US"));
        setUpGraphics();
        home_ = std::make_unique<QTemporaryDir>();
        TemporaryHome::adopt(home_->path());
        MockHub hub;
        for (const QFileInfo& file : QDir(QString::fromStdString(realModel().string())).entryInfoList(QDir::Files))
            hub.files[file.fileName()] = contentsOf(file.filePath());
        qputenv("HF_ENDPOINT", hub.endpoint().toUtf8());

        QString branched;
        const auto quitAndReopen = [&] {
            branched = messages().last().text();
            press(Qt::Key_Q, Qt::ControlModifier);
            QVERIFY(!window_->isVisible());
            close();
            launch();
            WAIT_UNTIL(desktop_->models().isLoaded());
        };
        for (const auto& step : std::initializer_list<std::function<void()>>{
                 [&] { launch(); }, [&] { getAModel(); }, [&] { askAboutAPdf(); }, [&] { editAndSwitchBranches(); },
                 [&] { branchFromAToken(); }, quitAndReopen, [&] { searchAndExport(branched); }, [&] { lookAround(); }})
            if (!QTest::currentTestFailed())
                step();
    }
};

QTEST_MAIN(FirstDayTest)
#include "first_day_test.moc"
