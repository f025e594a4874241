#include "app/scheduler/scheduler.h"
#include "tests/qml/shown_window.h"

#include <QSignalSpy>
#include <QStandardPaths>

using namespace parlor::app;
using namespace parlor::test;

class VersionsTest : public QObject, public ShownWindow {
    Q_OBJECT

    /// Each letter is a message, which follows the one in `parents` at its place; capitals are the user's.
    void showTree(const QString& letters, const QString& parents) const {
        parlor::app::Conversation tree;
        tree.title = letters.left(1);
        for (int at = 0; at < letters.size(); ++at)
            tree.add({tree.leaf = at + 1,
                      letters.indexOf(parents[at]) + 1,
                      letters[at].isUpper() ? MessageRole::User : MessageRole::Assistant,
                      {TextPart{letters[at]}}});
        chat().open(desktop_->store().addCopy(tree));
    }

    QString branch() const { return textsOf("messageText", "source").join(QString()); }

    QString stored() const {
        QString letters;
        const parlor::app::Conversation whole =
            desktop_->store().load(chat().id()).value_or(parlor::app::Conversation());
        for (const auto& [id, message] : whole.messages())
            letters += message.text();
        return letters;
    }

    void ask(const QString& text) const {
        send(text);
        awaitReply();
    }

private slots:
    void init() { showAfresh(); }
    void cleanup() { close(); }

    void anotherModelWritesAVersionAndTheChatGoesOnWithIt() {
        const QString folder = home_->filePath("models");
        QDir().mkpath(folder);
        const QString other = saved(folder + "/other.gguf", contentsOf(tinyModelFile()));
        desktop_->library().addFolder(folder);
        open(wordsModel());
        ask("Hello");
        const ChatMessage first = messages()[1];
        WAIT_UNTIL(!desktop_->library().local()->isSearching());

        click("regenerateWith");
        enter("other");
        WAIT_UNTIL(desktop_->models().path() == other && !chat().isReplying());
        QCOMPARE(textOf("branchNumber"), "2 / 2");
        QCOMPARE(chat().tokensOf(1)->model, other);
        QCOMPARE(chat().model(), other);
        QVERIFY(!item("awaitedModel") && !item("otherModel"));
        click("previousBranch");
        QCOMPARE(messages()[1].text(), first.text());
    }

    void aModelThatDoesNotLoadLeavesTheChatItsOwn() {
        open(wordsModel());
        ask("Hello");
        chat().regenerate(1, saved(home_->filePath("broken.gguf"), "GGUF"));
        awaitReply();
        VERIFY_MENTIONS(textOf("note"), "broken.gguf was not loaded");
        QCOMPARE(chat().model(), wordsModel());
    }

    void twoVersionsStandSideBySide() {
        showTree("Abcd", "-AAA");
        click("compare");
        QCOMPARE(textsOf("comparedText", "source"), (QStringList{"c", "d"}));
        const QList<QQuickItem*> sides = itemsFromTheTop("comparedText");
        QCOMPARE(areaOf(sides[0]).top(), areaOf(sides[1]).top());
        QVERIFY(areaOf(sides[0]).right() < areaOf(sides[1]).left());
        clickFromTheTop("previousCompared", 0);
        QCOMPARE(textsOf("comparedText", "source"), (QStringList{"b", "d"}));
        clickFromTheTop("keepCompared", 0);
        WAIT_UNTIL(!item("comparedText"));
        QCOMPARE(branch(), "Ab");
    }

    void aVersionGrowsInTheComparison() {
        showTree("Ab", "-A");
        open(wordsModel());
        // Sampling could end the reply.
        values().temperature()->set(0);
        values().replyLimit()->set(10'000'000);
        click("regenerate");
        click("compare");
        const qsizetype shown = textsOf("comparedText", "source").value(1).size();
        WAIT_UNTIL(textsOf("comparedText", "source").value(1).size() > shown);
        chat().stop();
        QCOMPARE(textsOf("comparedText", "source"), (QStringList{"b", messages()[1].text()}));
    }

    void aMessageIsDeletedAndBroughtBack_data() {
        QTest::addColumn<QString>("letters");
        QTest::addColumn<QString>("parents");
        QTest::addColumn<int>("row");
        QTest::addColumn<QString>("shown");
        QTest::addColumn<QString>("kept");
        QTest::newRow("a question, with its reply") << "AbCdEf" << "-AbCdE" << 2 << "AbEf" << "AbEf";
        QTest::newRow("the first") << "AbCd" << "-AbC" << 0 << "Cd" << "Cd";
        QTest::newRow("a reply") << "AbCd" << "-AbC" << 1 << "ACd" << "ACd";
        QTest::newRow("a version") << "AbcDe" << "-AAcD" << 1 << "Ab" << "Ab";
        QTest::newRow("a question with two replies") << "AbCdEf" << "-AbAdE" << 0 << "Ef" << "CEf";
    }

    void aMessageIsDeletedAndBroughtBack() {
        QFETCH(QString, letters);
        QFETCH(QString, parents);
        QFETCH(int, row);
        QFETCH(QString, shown);
        QFETCH(QString, kept);
        showTree(letters, parents);
        const QString before = branch();
        clickFromTheTop("deleteMessage", row);
        QCOMPARE(branch(), shown);
        QCOMPARE(stored(), kept);
        QCOMPARE(textOf("chatTitle"), kept.left(1));
        click("undoRemoval");
        QCOMPARE(branch(), before);
        const ChatId id = chat().id();
        show();
        chat().open(id);
        QCOMPARE(branch(), before);
        QCOMPARE(stored(), letters);
    }

    void theLastMessageTakesItsChatAlong() {
        showTree("AbCd", "-AbC");
        chat().removal()->remove(0);
        clickFromTheTop("deleteMessage", 0);
        QVERIFY(chat().isNew() && !item("chatRow"));
        press(Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(branch(), "AbCd");
    }

    void aChatThatIsDeletedWhileTheSidebarIsHiddenSaysSo() {
        showTree("Ab", "-A");
        press(Qt::Key_B, Qt::ControlModifier);
        clickFromTheTop("deleteMessage", 0);
        click("undoDelete");
        QCOMPARE(branch(), "Ab");
    }

    void aQuestionThatLostItsReplyIsAnsweredAgain() {
        showTree("Ab", "-A");
        open(wordsModel());
        values().replyLimit()->set(8);
        clickFromTheTop("deleteMessage", 1);
        click("continue");
        awaitReply();
        QCOMPARE(messages().last().details.tokens, 8);
        QVERIFY2(!item("undoRemoval"), "Undoing would drop the new reply");
    }

    void aDeletedMessageLeavesThePromptTheCacheAndTheDisk() {
        const auto cacheBytes = [this] {
            const QDir folder(QStandardPaths::writableLocation(QStandardPaths::CacheLocation) + "/chats");
            return folder.entryInfoList({"*.cache"}).value(0).size();
        };
        settings().speed()->setReadAhead(SpeedSettings::Never);
        settings().context()->set(4096);
        open(wordsModel());
        ask("Hello");
        ask(QString("zebra ").repeated(150));
        ask("Goodbye");
        WAIT_UNTIL(!desktop_->engine().scheduler().isBusy() && cacheBytes() > 0);
        const qint64 whole = cacheBytes();
        VERIFY_MENTIONS(chat().tokensOf(5)->prompt, "zebra");

        chat().removal()->remove(2);
        QCOMPARE(chat().tokensOf(3)->prompt, "");
        QCOMPARE(chat().tokensOf(3)->tokens.size(), 8);
        chat().removal()->undo();
        VERIFY_MENTIONS(chat().tokensOf(5)->prompt, "zebra");
        chat().removal()->remove(2);
        const QSignalSpy steps(&desktop_->engine(), &EngineThread::token);
        ask("Again");
        const ReplyOpening opening = steps.first()[1].value<TokenEvent>().opening.value_or(ReplyOpening());
        QVERIFY(opening.prompt.contains("Goodbye") && !opening.prompt.contains("zebra"));
        QVERIFY2(steps.first()[1].value<TokenEvent>().fill.used > 0, "What came before it would be read again");
        desktop_.reset();
        QCOMPARE_LT(cacheBytes(), whole);
        QCOMPARE(filesHolding("zeb"), QStringList());
    }

    void aDeletedDocumentTakesItsPassagesAlong() {
        open(wordsModel());
        chat().setAttachments({{.name = "a.txt", .text = "The heron eats kumquats."}});
        chat().send(Attachment::Use::Passages);
        awaitReply();
        ask("Which heron?");
        VERIFY_MENTIONS(messages()[3].attachments().value(0).text, "kumquats");
        chat().removal()->remove(0);
        chat().removal()->undo();
        QCOMPARE(messages()[3].attachments().size(), 1);
        chat().removal()->remove(0);
        desktop_.reset();
        QCOMPARE(filesHolding("kumquats"), QStringList());
    }

    void aReplyWithoutTokensHasNothingToPick() {
        showTree("Ab", "-A");
        click("lookInside");
        for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Down, Qt::Key_End}) {
            press(key);
            for (const QQuickItem* each : visibleItems())
                QVERIFY(!each->property("text").toString().startsWith("Parlor wrote this"));
        }
        VERIFY_MENTIONS(textOf("insideNote"), "No tokens were kept");
    }
};

QTEST_MAIN(VersionsTest)
#include "versions_test.moc"
