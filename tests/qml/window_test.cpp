#include "app/desktop/desktop.h"
#include "tests/app/fixtures.h"
#include "tests/app/mock_hub.h"
#include "tests/qml/off_screen.h"

#include <QClipboard>
#include <QDir>
#include <QJsonDocument>
#include <QMimeData>
#include <QQmlComponent>
#include <QQuickItem>
#include <QSignalSpy>
#include <QTemporaryDir>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

namespace {

void collect(QQuickItem* item, const QString& name, QList<QQuickItem*>& found) {
    if (item->objectName() == name && item->isVisible())
        found << item;
    for (QQuickItem* child : item->childItems())
        collect(child, name, found);
}

} // namespace

/// The whole QML over the real objects, off screen. Any warning fails a test.
class WindowTest : public QObject, public OffScreen {
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> home_;
    std::unique_ptr<MockHub> hub_;
    std::unique_ptr<Desktop> desktop_;
    parlor::app::Conversation staged_;

    Chat& chat() const { return desktop_->chat(); }
    ModelController& models() const { return desktop_->models(); }
    const QList<ChatMessage>& messages() const { return chat().messages()->messages(); }

    QQuickItem* item(const QString& name, int index = 0) const {
        draw();
        QList<QQuickItem*> found;
        collect(window_->contentItem(), name, found);
        return found.value(index);
    }

    QString textOf(const QString& name, int index = 0) const {
        const QQuickItem* found = item(name, index);
        return found != nullptr ? found->property("text").toString() : "(no " + name + ")";
    }

    QPoint middleOf(const QQuickItem* target) const {
        return target->mapToScene(target->boundingRect().center()).toPoint();
    }

    void click(const QString& name, int index = 0) const {
        const QQuickItem* target = item(name, index);
        QVERIFY2(target, qPrintable(name));
        QTest::mouseClick(window_, Qt::LeftButton, {}, middleOf(target));
    }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const { QTest::keyClick(window_, key, modifiers); }

    void scrollWheel(int notches) const {
        const QPoint at = middleOf(item("transcript"));
        QWheelEvent wheel(at, window_->mapToGlobal(at), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(window_, &wheel);
    }

    /// Puts a message in view, with no model or store behind it.
    void stage(ChatMessage message) {
        message.parent = staged_.leaf;
        message.id = ++staged_.leaf;
        staged_.add(message);
        chat().messages()->show(staged_);
    }

    void extendStaged(const QString& text) {
        extend(staged_.at(staged_.leaf).parts, {TextPart{text}});
        chat().messages()->update(staged_.at(staged_.leaf));
    }

    void import(const QByteArray& json) const {
        desktop_->open(QUrl::fromLocalFile(saved(home_->filePath("chat.json"), json)));
        WAIT_UNTIL(!desktop_->chats().transfers()->isBusy());
    }

    void loadTinyModel() const {
        models().open(tinyModelFile());
        WAIT_UNTIL(models().isLoaded());
    }

    QString modelAtOddPath() const {
        return saved(home_->filePath("Модели/模型 #1 100%/é.GGUF"), contentsOf(tinyModelFile()));
    }

private slots:
    void init() {
        failOnAnyWarning();
        QLocale::setDefault(QLocale("en_US"));
        home_ = std::make_unique<QTemporaryDir>();
        staged_ = {};
        hub_ = std::make_unique<MockHub>();
        for (const char* variable : {"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"})
            qputenv(variable, home_->path().toUtf8());
        qputenv("HF_ENDPOINT", hub_->endpoint().toUtf8());

        desktop_ = std::make_unique<Desktop>();
        desktop_->chat().values()->temperature()->set(0);
        desktop_->chat().values()->replyLimit()->set(8);
        desktop_->library().catalogue()->suit({8'000'000'000, 30e9});
        window_ = desktop_->show();
        QVERIFY(window_);
        QVERIFY(QTest::qWaitForWindowActive(window_, patienceMs));
    }

    void cleanup() {
        failOnAnyWarning();
        desktop_.reset();
    }

    void oneClickGetsAModel() {
        hub_->files["Tiny-Q4_K_M.gguf"] = contentsOf(tinyModelFile());
        draw();
        QVERIFY2(hub_->requests.isEmpty(), "Nothing is fetched unasked");
        click("catalogueButton");
        WAIT_UNTIL(models().isLoaded());
        QVERIFY(!item("catalogueButton"));
    }

    void aDraftIsOfferedAndThenUsed() {
        const auto info = [](const char* architecture, int vocabulary, std::uint64_t activeBytes) {
            ModelInfo model;
            model.architecture = architecture;
            model.vocabulary = vocabulary;
            model.activeBytes = activeBytes;
            return model;
        };
        loadTinyModel();
        press(Qt::Key_S, Qt::AltModifier);
        click("This model");
        QVERIFY(!item("draftOfferReason"));
        DraftOffer& offer = *desktop_->library().draftOffer();
        ModelInfo guessing = info("qwen3", 151936, 5'000'000'000);
        guessing.drafter = "Another";
        for (const ModelInfo& unsuited : {guessing, info("qwen3", 151936, 1'000'000'000),
                                          info("gemma4", 262144, 5'000'000'000), info("llama", 32000, 5'000'000'000)}) {
            offer.suit(&unsuited);
            QCOMPARE(offer.rowCount(), 0);
        }
        const ModelInfo large = info("qwen3", 151936, 5'000'000'000);
        offer.suit(&large);
        draw();
        VERIFY_MENTIONS(textOf("draftOfferReason"), "Qwen3 0.6B");
        QVERIFY2(hub_->requests.isEmpty(), "Nothing is fetched unasked");

        hub_->files["Tiny-Q4_K_M.gguf"] = contentsOf(tinyModelFile());
        QSignalSpy loads(&models(), &ModelController::modelChanged);
        QMetaObject::invokeMethod(item("draftOfferButton"), "clicked");
        WAIT_UNTIL(!loads.isEmpty());
        QCOMPARE(models().path(), tinyModelFile());
        QCOMPARE(models().notice(), "");
    }

    void enterSendsAndShiftEnterBreaksTheLine() {
        loadTinyModel();
        sendKeys("one");
        press(Qt::Key_Return, Qt::ShiftModifier);
        sendKeys("two");
        QVERIFY(messages().isEmpty());
        press(Qt::Key_Return);
        QCOMPARE(messages().value(0).text(), "one\ntwo");
        WAIT_UNTIL(!chat().isReplying());

        QCOMPARE(textOf("composer"), "");
        VERIFY_MENTIONS(textOf("note"), "limit of 8 tokens");
        QCOMPARE(textOf("cacheGauge"),
                 QString("%L1 / %L2 tokens").arg(chat().gauges()->usedTokens()).arg(models().capacity()));
        QCOMPARE(textOf("speedGauge"), QString("%L1 tokens/s").arg(chat().gauges()->tokensPerSecond(), 0, 'f', 1));

        press(Qt::Key_N, Qt::ControlModifier);
        QVERIFY(messages().isEmpty());
        WAIT_UNTIL(textOf("cacheGauge").startsWith("0 / "));
    }

    void enterDoesNotSendWhileComposing() {
        loadTinyModel();
        sendKeys("in ");
        QInputMethodEvent composing("とうきょう", {});
        QCoreApplication::sendEvent(window_->focusObject(), &composing);
        press(Qt::Key_Return);
        QVERIFY(messages().isEmpty());

        QInputMethodEvent committed;
        committed.setCommitString("東京");
        QCoreApplication::sendEvent(window_->focusObject(), &committed);
        press(Qt::Key_Return);
        QCOMPARE(messages().value(0).text(), "in 東京");
    }

    void anUnansweredMessageCanBeTriedAgain() {
        models().open(home_->filePath("gone.gguf"));
        chat().setUnsentText("Keep me");
        chat().send();
        WAIT_UNTIL(!chat().isReplying());
        VERIFY_MENTIONS(textOf("modelProblem"), "gone.gguf");
        loadTinyModel();
        click("continue");
        WAIT_UNTIL(!chat().isReplying());
        QCOMPARE(messages().value(0).text(), "Keep me");
        VERIFY_MENTIONS(textOf("stats", 1), "8 tokens");
    }

    void textIsLiteralAndFetchesNothing() {
        const QString text = QString(R"(<img src="%1/a.png"> ![x](%1/b.png) )").arg(hub_->endpoint()) +
                             R"(<name> uses std::vector<int>, 2*3*4 costs $5 or $9, see `a\[0\]`)";
        stage({.role = MessageRole::User, .parts = {TextPart{text}}});
        stage({.parts = {TextPart{text}}, .details = {.notices = text}});
        models().setProblem(text);
        for (const int index : {0, 1}) {
            QQuickItem* body = item("messageText", index);
            QMetaObject::invokeMethod(body, "selectAll");
            const QString shown = QString(text).replace(QRegularExpression(R"(!\[x\]\S+)"), "[Image: x]").remove(u'`');
            QCOMPARE(body->property("selectedText"), index == 0 ? text : shown);
        }
        click("copyReply");
        QCOMPARE(QGuiApplication::clipboard()->text(), text);

        const QString title = R"(<name> std::vector<int>, 2*3*4 costs $5 or $9, see `a\[0\]`)";
        import(QJsonDocument(QJsonArray{QJsonObject{{"role", "user"}, {"content", title}}}).toJson());
        QCOMPARE(textOf("chatTitle"), title);
        QCOMPARE(item("chatTitle")->property("textFormat").toInt(), Qt::PlainText);

        QQmlComponent remote(qmlEngine(window_), QUrl(hub_->endpoint() + "/Remote.qml"));
        WAIT_UNTIL(remote.isError());
        QCOMPARE(hub_->requests, QStringList());
    }

    void aSelectionHoldsWhileAReplyStreams() {
        stage({.parts = {TextPart{"first word"}}, .state = ReplyState::Streaming});
        QQuickItem* body = item("messageText");
        body->forceActiveFocus();
        QMetaObject::invokeMethod(body, "select", Q_ARG(int, 6), Q_ARG(int, 10));
        for (const char* piece : {" and", " more\r", "\n", "below"})
            extendStaged(piece);
        press(Qt::Key_C, Qt::ControlModifier);
        QCOMPARE(QGuiApplication::clipboard()->text(), "word");
        QCOMPARE(textOf("messageText"), "first word and more\nbelow");

        sendKeys("typing goes on");
        QCOMPARE(textOf("composer"), "typing goes on");
    }

    void theViewFollowsUnlessScrolledUp() {
        stage({.role = MessageRole::User, .parts = {TextPart{"Count"}}});
        stage({.state = ReplyState::Streaming});
        const QQuickItem* view = item("transcript");
        const auto grow = [&] {
            extendStaged(QString("A line\n").repeated(60));
            draw();
            return view->property("contentY").toDouble();
        };
        const double first = grow();
        const double second = grow();
        QVERIFY(second > first);
        QVERIFY(view->property("atYEnd").toBool());

        scrollWheel(3);
        const double scrolled = view->property("contentY").toDouble();
        QVERIFY(scrolled < second);
        QCOMPARE(grow(), scrolled);

        click("latestButton");
        grow();
        QVERIFY(view->property("atYEnd").toBool());
    }

    void thinkingFoldsAndContinuesPastTheContext() {
        desktop_->settings().context()->set(32);
        loadTinyModel();
        desktop_->settings().chatTemplate()->setSource(
            "{{ messages[-1].content }}{{ '<think>' if add_generation_prompt }}");
        sendKeys("Hello");
        press(Qt::Key_Return);
        WAIT_UNTIL(!chat().isReplying());
        QVERIFY(!item("thinkingText") && !item("memoryMark"));
        click("thinkingFold");
        QVERIFY(item("thinkingText"));

        desktop_->chat().values()->replyLimit()->set(32);
        click("continue");
        WAIT_UNTIL(!chat().isReplying());
        VERIFY_MENTIONS(textOf("memoryMark"), "inside this reply");
        VERIFY_MENTIONS(textOf("note"), "limit of 32 tokens");
        QCOMPARE(item("fillMeter")->property("pinned"), 4 / 32.0);
    }

    void thinkingCanBeSwitchedOn() {
        loadTinyModel();
        QVERIFY(!item("think"));
        const QDir thinker(home_->filePath("thinker"));
        for (const QFileInfo& file : QDir(tinyModelFolder()).entryInfoList({"*.json", "*.safetensors"}))
            saved(thinker.filePath(file.fileName()), contentsOf(file.filePath()));
        saved(thinker.filePath("chat_template.jinja"),
              "{{ messages[-1].content }}{{ '<think>' if add_generation_prompt and enable_thinking }}");
        // Each model has values of its own, and a sampled reply could be empty.
        saved(thinker.filePath("generation_config.json"), R"({"do_sample": false})");
        models().open(thinker.path());
        for (const bool thinks : {false, true}) {
            sendKeys("Hello");
            press(Qt::Key_Return);
            WAIT_UNTIL(!chat().isReplying());
            QCOMPARE(messages().last().thinking().isEmpty(), !thinks);
            QCOMPARE(messages().last().text().isEmpty(), thinks);
            click("think");
        }
    }

    void anAnswerIsEditedAndCopiedWithoutItsThinking() {
        import(R"([{"role": "user", "content": "4 + 5"},
                   {"role": "assistant", "content": "Nine", "reasoning_content": "sum first"}])");
        click("edit", 1);
        press(Qt::Key_A, Qt::ControlModifier);
        sendKeys("Ten");
        press(Qt::Key_Return);
        click("copyReply");
        QCOMPARE(QGuiApplication::clipboard()->text(), "Ten");
        QVERIFY(item("thinkingFold"));
        QCOMPARE(textOf("branchNumber"), "2 / 2");
        QCOMPARE(window_->activeFocusItem(), item("composer"));

        click("previousBranch");
        QCOMPARE(messages().last().text(), "Nine");
        loadTinyModel();
        // An imported chat has no settings.
        desktop_->chat().values()->temperature()->set(0);
        desktop_->chat().values()->replyLimit()->set(8);
        click("regenerate");
        QCOMPARE(textOf("branchNumber"), "3 / 3");
    }

    void theSidebarRenamesDeletesAndUndoes() {
        saved(home_->filePath("чат #1.json"), R"([{"role": "user", "content": "Hello"}])");
        click("import");
        draw();
        sendKeys("чат #1.json");
        press(Qt::Key_Return);
        WAIT_UNTIL(item("chatMenu"));
        click("chatMenu");
        click("rename");
        draw();
        sendKeys("Greeting");
        press(Qt::Key_Return);
        QCOMPARE(textOf("chatTitle"), "Greeting");

        press(Qt::Key_K, Qt::ControlModifier);
        press(Qt::Key_Down);
        press(Qt::Key_Backspace);
        QVERIFY(!item("chatTitle") && messages().isEmpty());
        click("undoDelete");
        QCOMPARE(textOf("chatTitle"), "Greeting");
        QCOMPARE(messages().size(), 1);
    }

    void aSearchJumpsToTheMessage() {
        const QByteArray filler = QByteArray(R"({"role": "user", "content": "Filler"},)").repeated(40);
        import("[" + filler + R"({"role": "assistant", "content": "A needle"},)" + filler.chopped(1) + "]");
        press(Qt::Key_N, Qt::ControlModifier);
        press(Qt::Key_K, Qt::ControlModifier);
        sendKeys("needle");
        press(Qt::Key_Return);
        WAIT_UNTIL(item("currentMatch"));
        const QQuickItem* mark = item("currentMatch");
        const QQuickItem* view = item("transcript");
        QVERIFY(view->contains(view->mapFromScene(middleOf(mark))));
        QCOMPARE(mark->parentItem()->parentItem()->property("text"), "A needle");
    }

    void aLongPromptShowsItsProgress() {
        stage({.state = ReplyState::Streaming});
        chat().gauges()->showProgress({.promptTokens = 2000, .readTokens = 512}, {});
        QCOMPARE(textOf("promptProgress"), "Reading… 512 of 2,000 tokens");
    }

    void thePickerEntersAnOddFolder() {
        const QString model = modelAtOddPath();
        press(Qt::Key_O, Qt::ControlModifier);
        press(Qt::Key_L, Qt::ControlModifier);
        sendKeys("~/Модели");
        press(Qt::Key_Return);
        press(Qt::Key_Down);
        press(Qt::Key_Return);
        click("pickerEntry");
        click("pickButton");
        WAIT_UNTIL(!models().isLoading());
        QCOMPARE(models().lastPath(), model);
        QCOMPARE(window_->activeFocusItem(), item("composer"));
    }

    void aDroppedFileOpens() {
        const QString model = modelAtOddPath();
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(model)});
        const QPoint at = middleOf(item("transcript"));
        QDragEnterEvent enter(at, Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(window_, &enter);
        QDropEvent drop(at, Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(window_, &drop);
        WAIT_UNTIL(!models().isLoading());
        QCOMPARE(models().lastPath(), model);
    }

    void numbersAreTypedInTheUsersLocale() {
        QLocale::setDefault(QLocale("fr_FR"));
        const NumberSetting* temperature = desktop_->chat().values()->temperature();
        press(Qt::Key_Comma, Qt::ControlModifier);
        sendKeys("35");
        press(Qt::Key_Return);
        QCOMPARE(temperature->value(), 0);
        QVERIFY(item("Temperature")->property("invalid").toBool());

        press(Qt::Key_A, Qt::ControlModifier);
        sendKeys("0,35");
        press(Qt::Key_Escape);
        QCOMPARE(temperature->value(), 0.35);
        QCOMPARE(window_->activeFocusItem(), item("composer"));
    }

    void theSettingsApplyWhatIsClicked() {
        loadTinyModel();
        window_->resize(1080, 1000);
        press(Qt::Key_Comma, Qt::ControlModifier);
        click("Temperature slider");
        QCOMPARE(textOf("Temperature"), "1.00");

        click("allSettings");
        click("This model");
        // Halfway from 512 to 4,096, in doublings.
        click("Context length slider");
        WAIT_UNTIL(models().capacity() == 1024 || models().capacity() == 2048);
        QCOMPARE(textOf("Context length"), QString::number(models().capacity()));

        click("Speed and memory");
        item("OpenBLAS only")->forceActiveFocus(); // Scrolls to it.
        click("OpenBLAS only");
        WAIT_UNTIL(!models().isLoading());
        VERIFY_MENTIONS(models().compute(), "OpenBLAS");

        click("Appearance");
        click("Dark");
        QVERIFY(window_->color().lightnessF() < 0.2);
        click("Light");
        QVERIFY(window_->color().lightnessF() > 0.8);
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
