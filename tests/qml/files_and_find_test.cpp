#include "tests/qml/shown_window.h"

#include <QClipboard>
#include <QJsonArray>
#include <QJsonDocument>
#include <QMimeData>
#include <QQuickTextDocument>
#include <QSignalSpy>

using namespace parlor::app;
using namespace parlor::test;

/// Attaching, exporting and finding, by the mouse and the keyboard.
class FilesAndFindTest : public QObject, public ShownWindow {
    Q_OBJECT

    const QString pdf_ = QString::fromStdString(referenceData("attachments/partly_scanned.pdf").string());

    QStringList attached() const {
        awaitFiles();
        QStringList names;
        for (const Attachment& attachment : chat().attachments())
            names << attachment.name;
        return names;
    }

    void import(const QStringList& texts) const {
        QJsonArray list;
        for (const QString& text : texts)
            list << QJsonObject{{"role", list.size() % 2 == 0 ? "user" : "assistant"}, {"content", text}};
        importAndWait(desktop_->chats(), saved(home_->filePath("chat.json"), QJsonDocument(list).toJson()));
    }

    /// Empty unless the present match is in view.
    QString markedText() const {
        const QQuickItem* mark = item("currentMatch");
        if (mark == nullptr || !areaOf(item("transcript")).contains(areaOf(mark).center()))
            return {};
        QQuickItem* editor = mark->parentItem()->parentItem();
        const auto positionAt = [&](qreal x) {
            const QPointF point = mark->mapToItem(editor, {x, mark->height() / 2});
            int position = 0;
            QMetaObject::invokeMethod(editor, "positionAt", Q_RETURN_ARG(int, position), Q_ARG(qreal, point.x()),
                                      Q_ARG(qreal, point.y()));
            return position;
        };
        QString text;
        QMetaObject::invokeMethod(editor, "getText", Q_RETURN_ARG(QString, text), Q_ARG(int, positionAt(1)),
                                  Q_ARG(int, positionAt(mark->width() - 1)));
        return text;
    }

private slots:
    void init() { showAfresh(); }
    void cleanup() { close(); }

    void pagesOfAPdfAreChosenAndSent() {
        open(wordsModel());
        click("attach");
        enter(pdf_);
        awaitFiles();
        VERIFY_MENTIONS(textOf("attachmentCaution"), "Page 2 has no text");
        click("attachment");
        VERIFY_MENTIONS(textOf("extractedText"), "Dogs travel free.");
        enter("9");
        VERIFY_MENTIONS(textOf("pagesFault"), "1 to 4");
        press(Qt::Key_Backspace);
        enter("3");
        QVERIFY(!item("attachmentCaution"));

        enter("How much?");
        WAIT_UNTIL(messages().size() == 2);
        QVERIFY(!item("removeAttachment"));
        VERIFY_MENTIONS(textOf("attachmentSummary"), "Page 3 of 4");
        click("attachment");
        VERIFY_MENTIONS(textOf("extractedText"), "The fare is");
        QVERIFY(!item("pages"));
    }

    void severalFilesAreChosenByKeyboard() {
        saved(home_->filePath("#1/a.txt"), "One");
        saved(home_->filePath("#1/b.txt"), "Two");
        press(Qt::Key_A, Qt::AltModifier);
        enter("#1");
        press(Qt::Key_Down);
        press(Qt::Key_Down, Qt::ShiftModifier);
        press(Qt::Key_Return);
        QCOMPARE(attached(), QStringList({"a.txt", "b.txt"}));
        click("removeAttachment");
        QCOMPARE(attached(), QStringList({"b.txt"}));
        QCOMPARE(window_->activeFocusItem(), item("composer"));
    }

    void droppedFilesAreAttached() {
        const QString name = "<img src=\"a.png\"> #1 100%2.txt";
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(pdf_), QUrl::fromLocalFile(saved(home_->filePath(name), "Tea"))});
        const QPoint at = areaOf(item("composer")).center().toPoint();
        QDragEnterEvent enter(at, Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(window_, &enter);
        QDropEvent drop(at, Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(window_, &drop);
        QCOMPARE(attached(), QStringList({"partly_scanned.pdf", name}));
        QVERIFY(item("attachment", 1));
    }

    void aDocumentNamedAtLaunchIsAttached() {
        desktop_->open(QUrl::fromLocalFile(pdf_));
        QCOMPARE(attached(), QStringList({"partly_scanned.pdf"}));
    }

    void pastingTakesFilesAndText() {
        QClipboard& clipboard = *QGuiApplication::clipboard();
        auto* files = new QMimeData;
        files->setUrls({QUrl::fromLocalFile(pdf_)});
        clipboard.setMimeData(files);
        press(Qt::Key_V, Qt::ControlModifier);
        QCOMPARE(attached(), QStringList({"partly_scanned.pdf"}));
        click("removeAttachment");
        QTest::mouseClick(window_, Qt::RightButton, {}, areaOf(item("composer")).center().toPoint());
        click("paste");
        QCOMPARE(attached(), QStringList({"partly_scanned.pdf"}));
        clipboard.setText("Tea");
        press(Qt::Key_V, Qt::ControlModifier);
        QCOMPARE(chat().unsentText(), "Tea");
    }

    void aLongMessageIsSentOnlyOnRequest() {
        settings().context()->set(32);
        open(wordsModel());
        enter(QString("Tea for two. ").repeated(20));
        WAIT_UNTIL(item("sizeWarning"));
        QVERIFY(messages().isEmpty());
        click("sendAnyway");
        QCOMPARE(messages().size(), 2);
        QVERIFY(!item("sizeWarning"));
    }

    void aLongEditIsSentOnlyOnRequest() {
        settings().context()->set(32);
        open(wordsModel());
        send("Tea");
        awaitReply();
        type("Unsent");
        press(Qt::Key_E, Qt::AltModifier);
        const QString more = QString(" for two.").repeated(20);
        enter(more);
        WAIT_UNTIL(item("sizeWarning"));
        QCOMPARE(messages().first().text(), "Tea");
        click("sendAnyway");
        QCOMPARE(messages().first().text(), "Tea" + more);
        QCOMPARE(chat().unsentText(), "Unsent");
    }

    void anUnfinishedEditIsKept() {
        open(wordsModel());
        send("Tea");
        awaitReply();
        const ChatId edited = chat().id();
        press(Qt::Key_E, Qt::AltModifier);
        type(" for two");
        chat().startNew();
        QVERIFY(!item("messageEditor"));
        chat().open(edited);
        QCOMPARE(textOf("messageEditor"), "Tea for two");

        show();
        chat().open(edited);
        QCOMPARE(textOf("messageEditor"), "Tea for two");
        press(Qt::Key_E, Qt::AltModifier);
        enter("!");
        QCOMPARE(messages().first().text(), "Tea for two!");
        awaitReply();
        chat().stepBranch(0, -1);
        QVERIFY(!item("messageEditor"));
    }

    void aHeldEditOutlastsAnEmptySendAndAChangeOfBranch() {
        settings().context()->set(32);
        open(wordsModel());
        send("Tea");
        awaitReply();
        chat().edit(0, "Coffee");
        awaitReply();
        const QString longer = QString("Coffee for two.").repeated(20);
        desktop_->outbox().sendEdit(0, longer);
        WAIT_UNTIL(item("sizeWarning"));
        desktop_->outbox().send();
        chat().stepBranch(0, -1);
        QCOMPARE(messages().first().text(), "Tea");
        click("sendAnyway");
        QCOMPARE(messages().first().text(), longer);
    }

    /// The times are in window_bench.
    void aHugeChatCostsOnlyWhatIsInView() {
        QStringList texts(2000, "Nothing here.");
        texts[1998] = QString("A megabyte of words.\n").repeated(50'000);
        const QSignalSpy made(item("transcript")->property("contentItem").value<QQuickItem*>(),
                              &QQuickItem::childrenChanged);
        import(texts);
        open(wordsModel());
        qsizetype laidOut = 0;
        for (const QQuickItem* each : visibleItems())
            laidOut += each->objectName() == "messageText" ? each->property("length").toInt() : 0;
        QCOMPARE_GT(made.size(), 0);
        QCOMPARE_LT(made.size(), 100);
        QCOMPARE_LT(laidOut, 10'000);
        QVERIFY(item("unfold"));

        const QSignalSpy changes(chat().messages(), &MessageList::dataChanged);
        const QSignalSpy resets(chat().messages(), &MessageList::modelReset);
        type("Typing");
        QCOMPARE(chat().unsentText(), "Typing");
        QCOMPARE(changes.size() + resets.size(), 0);

        qsizetype written = 0;
        for (const QQuickItem* each : visibleItems())
            if (each->objectName() == "messageText")
                connect(each->property("textDocument").value<QQuickTextDocument*>()->textDocument(),
                        &QTextDocument::contentsChange, window_, [&](int, int, int added) { written += added; });
        chat().startNew();
        close();
        QCOMPARE(written, 0);
    }

    void aFoldedMessageOpensForAClickOrAMatch() {
        import({QString("Nothing here. ").repeated(500) + "A ferry"});
        QVERIFY(!textOf("messageText").contains("ferry"));
        press(Qt::Key_F, Qt::ControlModifier);
        type("ferry");
        WAIT_UNTIL(markedText() == "ferry");
        press(Qt::Key_Escape);
        chat().startNew();
        desktop_->chats().open(0);
        click("unfold");
        QVERIFY(textOf("messageText").endsWith("A ferry"));
    }

    void aLongReplyIsWrittenOnceAndStopsAtOnce() {
        constexpr int tokens = 10'000;
        settings().context()->set(64);
        values().replyLimit()->set(1'000'000);
        settings().threads()->set(1);
        open(wordsModel());
        send("Hello");
        WAIT_UNTIL(item("messageText", 1));
        qsizetype touched = 0;
        for (const int index : {0, 1})
            connect(item("messageText", index)->property("textDocument").value<QQuickTextDocument*>()->textDocument(),
                    &QTextDocument::contentsChange, window_,
                    [&touched](int, int removed, int added) { touched += removed + added; });
        const QSignalSpy refreshes(chat().messages(), &MessageList::dataChanged);
        WAIT_UNTIL(messages().last().details.tokens >= tokens || !chat().isReplying());
        QTest::keyClick(window_, Qt::Key_Escape);
        QCOMPARE(messages().last().state, ReplyState::Stopped);
        QCOMPARE_GT(touched, 0);
        // Writing it all for each refresh would touch it as many times.
        QCOMPARE_GT(refreshes.size(), 2);
        QCOMPARE_LT(touched, messages().last().length() * 3 / 2);
        close();
    }

    void anExportAsksBeforeItReplacesAFile() {
        import({"Plan a picnic"});
        const QString file = saved(home_->filePath("Trips/mine.json"), "Precious");
        click("chatMenu");
        click("export");
        WAIT_UNTIL(item("exportJson"));
        click("exportJson");
        QCOMPARE(textOf("fileName"), "Plan a picnic.json");
        enter("Trips/mine");
        VERIFY_MENTIONS(textOf("fileAdvice"), "Replace");
        QCOMPARE(contentsOf(file), "Precious");
        click("fileAction");
        WAIT_UNTIL(contentsOf(file).contains("Plan a picnic"));
    }

    void onlyTheChatsInViewAreGivenRows() {
        desktop_.reset();
        {
            ChatStore store(dataFolder() + "/chats.sqlite");
            for (int i = 0; i < 300; ++i)
                store.addCopy({});
        }
        desktop_ = std::make_unique<Desktop>();
        window_ = desktop_->show();
        // Before any event, which would delete those that are out of view.
        QList<QQuickItem*> items{window_->contentItem()};
        for (qsizetype next = 0; next < items.size(); ++next)
            items += items[next]->childItems();
        QVERIFY(std::ranges::count(items, "chatRow", &QQuickItem::objectName) < 100);
        QVERIFY(item("chatRow", 5));
    }

    void findGoesToEachMatchAsItIsShown() {
        const QString filler = QString("Nothing here.\n\n").repeated(60);
        QStringList texts(60, "Nothing here.");
        texts[0] = "Which FERRY?";
        texts[31] = filler + "The **Fer**ry, [not this](https://ferry.example)\n\n" + filler +
                    "| a | b |\n|-|-|\n| c | a ferrY |\n\n" + filler + "```\nx = fErry\n```";
        import(texts);
        press(Qt::Key_F, Qt::ControlModifier);
        type("ferry");
        WAIT_UNTIL(textOf("findCount") == "1 of 4");
        for (const char* match : {"FERRY", "Ferry", "ferrY", "fErry"}) {
            QCOMPARE(markedText(), match);
            press(Qt::Key_Return);
        }
        QCOMPARE(markedText(), "FERRY");
        press(Qt::Key_Return, Qt::ShiftModifier);
        QCOMPARE(textOf("findCount"), "4 of 4");
        QCOMPARE(markedText(), "fErry");

        import({"A ferry"});
        WAIT_UNTIL(textOf("findCount") == "1 of 1");
        type("(");
        WAIT_UNTIL(textOf("findCount") == "No matches");
        press(Qt::Key_Backspace);
        WAIT_UNTIL(item("currentMatch"));
        press(Qt::Key_Escape);
        QVERIFY(!item("currentMatch"));
        QCOMPARE(window_->activeFocusItem(), item("composer"));
    }
};

QTEST_MAIN(FilesAndFindTest)
#include "files_and_find_test.moc"
