#include "app/scheduler/scheduler.h"
#include "tests/qml/shown_window.h"

using namespace parlor::app;
using namespace parlor::test;

class TidyingTest : public QObject, public ShownWindow {
    Q_OBJECT

    ChatList& chats() const { return desktop_->chats(); }
    QStringList titles() const { return textsOf("chatTitle"); }

    void addChat(const QString& title, const QDateTime& time, const QString& text = "Hello") const {
        parlor::app::Conversation chat;
        chat.title = title;
        chat.updated = time.toMSecsSinceEpoch();
        chat.add({chat.leaf = 1, 0, MessageRole::User, {TextPart{text}}});
        desktop_->store().addCopy(chat);
    }

    void addChats(const QStringList& titles) const {
        for (QDateTime time = QDateTime::currentDateTime(); const QString& title : titles)
            addChat(title, time = time.addMSecs(-1));
    }

    /// By their names, with their bytes.
    static QMap<QString, QByteArray> filesIn(const QString& folder) {
        QMap<QString, QByteArray> files;
        for (QDirIterator file(folder, QDir::Files | QDir::Hidden, QDirIterator::Subdirectories); file.hasNext();) {
            file.next();
            files[file.fileName()] = contentsOf(file.filePath());
        }
        return files;
    }

private slots:
    void init() { showAfresh(); }
    void cleanup() { close(); }

    void olderChatsStandUnderTheirMonths() {
        addChat("a", QDateTime::currentDateTime().addDays(-4));
        addChat("b", QDate(2024, 3, 31).endOfDay());
        addChat("c", QDate(2024, 3, 1).startOfDay());
        addChat("d", QDate(2024, 2, 29).endOfDay());
        addChat("e", QDate(2023, 2, 1).startOfDay());
        QCOMPARE(textsOf("heading"), (QStringList{"Past week", "March 2024", "February 2024", "February 2023"}));
    }

    void severalAreSelectedDeletedAndBroughtBack() {
        addChats({"a", "b", "c", "d", "e"});
        clickFromTheTop("chatRow", 1);
        clickFromTheTop("chatRow", 3, Qt::ShiftModifier);
        QCOMPARE(textOf("selectedCount"), "3 selected");
        clickFromTheTop("chatRow", 2);
        clickFromTheTop("chatRow", 4, Qt::ControlModifier);
        press(Qt::Key_Delete);
        QCOMPARE(titles(), (QStringList{"a", "c"}));
        QCOMPARE(textOf("deed"), "Deleted 3 chats");
        QVERIFY(chat().isNew() && !item("selectedCount"));
        click("undoDelete");
        QCOMPARE(titles(), (QStringList{"a", "b", "c", "d", "e"}));
        QCOMPARE(chats().openRow(), 1);
    }

    void theKeysSelect() {
        addChats({"a", "b", "c", "d"});
        press(Qt::Key_K, Qt::ControlModifier);
        press(Qt::Key_Down);
        press(Qt::Key_Down);
        press(Qt::Key_Down, Qt::ShiftModifier);
        press(Qt::Key_Down, Qt::ShiftModifier);
        QCOMPARE(chats().selectedCount(), 3);
        press(Qt::Key_Escape);
        QCOMPARE(chats().selectedCount(), 0);
        press(Qt::Key_A, Qt::ControlModifier);
        QCOMPARE(chats().selectedCount(), 4);
    }

    void anArchivedChatIsOutOfTheWayUntilItGoesOn() {
        addChats({"a", "b", "c"});
        clickFromTheTop("chatRow", 0, Qt::ControlModifier);
        clickFromTheTop("chatRow", 2);
        click("archiveSelected");
        show();
        QCOMPARE(titles(), QStringList{"b"});
        click("showArchive");
        QCOMPARE(titles(), (QStringList{"a", "c"}));

        open(wordsModel());
        clickFromTheTop("chatRow", 1);
        enter("Again");
        WAIT_UNTIL(titles() == QStringList{"a"});
        click("leaveArchive");
        QCOMPARE(titles(), (QStringList{"c", "b"}));
    }

    void aMoveToAProjectIsUndone() {
        addChats({"a", "b", "c"});
        const ProjectId project = desktop_->store().projects().add("Coast");
        clickFromTheTop("chatRow", 0, Qt::ControlModifier);
        clickFromTheTop("chatRow", 1);
        click("selectionMenu");
        click("moveToProject");
        WAIT_UNTIL(titles() == QStringList{"c"} && !item("moveToProject"));
        QCOMPARE(desktop_->store().list(project).size(), 2);
        click("undoDelete");
        QCOMPARE(titles(), (QStringList{"a", "b", "c"}));
    }

    void theKeysGoOnFromTheChatThatWasRenamed() {
        addChats({"a", "b", "c"});
        QTest::mouseClick(window_, Qt::RightButton, {}, areaOf(itemsFromTheTop("chatRow")[2]).center().toPoint());
        click("rename");
        WAIT_UNTIL(!item("rename"));
        enter("z");
        press(Qt::Key_Delete);
        QCOMPARE(titles(), (QStringList{"a", "b"}));
    }

    void aMenuKeepsItsChatWhileRowsMove() {
        addChats({"a", "b"});
        clickFromTheTop("chatRow", 0);
        click("chatMenu");
        addChat("new", QDateTime::currentDateTime().addSecs(1));
        click("deleteChat");
        QCOMPARE(titles(), (QStringList{"new", "b"}));
    }

    void aSearchGoesOnAsItIsScrolled() {
        for (int day = 0; day < 130; ++day)
            addChat(QString::number(day), QDate(2024, 12, 31).addDays(-day).startOfDay(), "<i>Café</i> résumé");
        press(Qt::Key_K, Qt::ControlModifier);
        type("cafe resume");
        WAIT_UNTIL(textOf("heading") == "50 chats, and more as you scroll");
        QCOMPARE(textsOf("whereabouts").first(), "31 Dec 2024");
        VERIFY_MENTIONS(textOf("excerpt"), "&lt;i&gt;<b><font color=\"#1c7565\">Café</font></b>&lt;/i&gt;");
        press(Qt::Key_Down);
        for (int row = 0; row < 130; ++row) {
            QTest::keyClick(window_, Qt::Key_Down);
            QCoreApplication::processEvents();
        }
        QCOMPARE(titles().last(), "129");
        QCOMPARE(chats().index(0).data(ChatList::Heading), "130 chats");
    }

    void aResultOpensAtItsMatchAndFindAgrees() {
        addChat("a", QDateTime::currentDateTime(), QString("Filler\n").repeated(200) + "Café résumé");
        chats().setQuery("resume");
        click("chatRow");
        WAIT_UNTIL(item("currentMatch") && areaOf(item("transcript")).contains(areaOf(item("currentMatch"))));
        chats().setQuery({});
        WAIT_UNTIL(!item("currentMatch"));
        press(Qt::Key_F, Qt::ControlModifier);
        type("cafe resume");
        WAIT_UNTIL(textOf("findCount") == "1 of 1");
    }

    void whatWasBegunInANewChatMovesToTheTemporaryOne() {
        type("ocelot");
        QVERIFY(!filesHolding("ocelot").isEmpty());
        click("temporary");
        QCOMPARE(textOf("composer"), "ocelot");
        WAIT_UNTIL(filesHolding("ocelot").isEmpty());
    }

    void aChatIsExportedAsPdfAndAsAPageUnderItsNewTitle() {
        addChats({"a"});
        click("chatRow");
        chats().rename(0, "Plans");
        for (const auto& [action, name, start] :
             {std::tuple{"exportPdf", "chat.pdf", "%PDF"}, {"exportHtml", "chat.html", "<title>Plans</title>"}}) {
            click("chatMenu");
            click("export");
            WAIT_UNTIL(item(action));
            click(action);
            WAIT_UNTIL(item("fileAction"));
            press(Qt::Key_A, Qt::ControlModifier);
            enter(home_->filePath(name));
            const QString file = home_->filePath(name);
            WAIT_UNTIL(chats().notice().contains(file));
            QVERIFY(contentsOf(file).contains(start));
        }
    }

    void everythingIsExportedAndImportedElsewhere() {
        addChats({"a", "b"});
        const QTemporaryDir disk;
        click("exportAll");
        press(Qt::Key_A, Qt::ControlModifier);
        enter(disk.filePath("all.zip"));
        WAIT_UNTIL(item("transferCard") && !chats().transfers()->isBusy());
        close();
        showAfresh();
        desktop_->open(QUrl::fromLocalFile(disk.filePath("all.zip")));
        WAIT_UNTIL(titles() == (QStringList{"a", "b"}));
    }

    void bannersStayWithTheirChat() {
        addChats({"a", "b"});
        clickFromTheTop("chatRow", 0);
        chats().setNotice("The chat was exported.");
        chats().setProblem("It could not be imported.");
        chat().setProblem("Open a model first.");
        desktop_->models().setProblem("It is no model.");
        desktop_->models().setNotice("The download has finished.");
        const auto banners = [this] {
            return std::ranges::count_if(visibleItems(), [](const QQuickItem* each) {
                return QByteArray(each->metaObject()->className()).startsWith("Banner");
            });
        };
        QCOMPARE(banners(), 5);
        clickFromTheTop("chatRow", 1);
        QCOMPARE(banners(), 0);
    }

    void aTemporaryChatLastsUntilItIsEnded() {
        addChats({"a"});
        open(wordsModel());
        click("temporary");
        enter("Between us");
        WAIT_UNTIL(messages().size() == 2 && !chat().isReplying());
        QCOMPARE(chat().tokensOf(1)->tokens.size(), 8);
        QCOMPARE(titles(), QStringList{"a"});
        click("chatRow");
        QVERIFY(!item("temporaryNote"));
        press(Qt::Key_N, Qt::ControlModifier | Qt::ShiftModifier);
        QCOMPARE(messages().value(0).text(), "Between us");
        click("endTemporary");
        click("temporary");
        QVERIFY(item("temporaryNote") && messages().isEmpty());
    }

    void aTemporaryChatNeverReachesTheDisk_data() {
        QTest::addColumn<bool>("isTemporary");
        QTest::newRow("temporary") << true;
        QTest::newRow("an ordinary one does") << false;
    }

    /// Tokens cannot be looked for, so no file but those of the settings and the speeds may change at all.
    void aTemporaryChatNeverReachesTheDisk() {
        QFETCH(bool, isTemporary);
        settings().speed()->setReadAhead(SpeedSettings::Always);
        settings().context()->set(1024);
        open(wordsModel());
        const auto watched = [this] {
            QMap<QString, QByteArray> files = filesIn(home_->path());
            for (const char* name : {"settings.ini", "speeds.json", "library.ini", "library.json", "chats.sqlite-shm"})
                files.remove(name);
            return files;
        };
        WAIT_UNTIL(!desktop_->library().local()->isSearching());
        const QMap<QString, QByteArray> before = watched();
        if (isTemporary)
            click("temporary");

        values().setSystemPrompt("zebra prompt");
        chat().setAttachments({{.name = "zebra.txt", .text = QString("A zebra grazes. ").repeated(500)}});
        chat().setUnsentText("zebra question");
        chat().send(Attachment::Use::Passages);
        awaitReply();
        VERIFY_MENTIONS(chat().tokensOf(1)->prompt, "A zebra grazes.");
        chat().keepEdit(0, "zebra edit");
        chat().regenerate(1);
        awaitReply();
        chat().setUnsentText("zebra draft");
        WAIT_UNTIL(!desktop_->engine().scheduler().isBusy());
        QCOMPARE(filesHolding("zebra").isEmpty(), isTemporary);
        QCOMPARE(watched() == before, isTemporary);

        desktop_.reset();
        QCOMPARE(filesHolding("zebra").isEmpty(), isTemporary);
        if (isTemporary)
            QCOMPARE(watched().keys(), QStringList{"chats.sqlite"});
    }
};

QTEST_MAIN(TidyingTest)
#include "tidying_test.moc"
