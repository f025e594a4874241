#include "tests/qml/shown_window.h"

#include <QClipboard>

using namespace parlor::app;
using namespace parlor::test;

/// What any desktop program is expected to get right: its frame, its menus, and that nothing is covered or cut off.
class ControlsTest : public QObject, public ShownWindow {
    Q_OBJECT

    /// Empty if no button of the open sheet covers another.
    QString coveredButton() const {
        QList<QQuickItem*> buttons = visibleItems();
        buttons.removeIf([](const QQuickItem* each) {
            const QQuickItem* outer = each;
            while (outer != nullptr && !outer->inherits("QQuickPopupItem"))
                outer = outer->parentItem();
            return outer == nullptr || !each->inherits("QQuickButton");
        });
        for (const QQuickItem* one : buttons)
            for (const QQuickItem* other : buttons)
                if (one != other && areaOf(one).intersects(areaOf(other)))
                    return one->objectName() + " and " + other->objectName();
        return {};
    }

    void rightClick(const QString& name) const {
        QVERIFY2(item(name), qPrintable(name));
        QTest::mouseClick(window_, Qt::RightButton, {}, areaOf(item(name)).center().toPoint());
    }

    void chooseFromMenu(const QString& field, const QString& action) const {
        rightClick(field);
        click(action);
    }

    void restart() {
        QVERIFY(window_->close());
        show();
    }

private slots:
    void init() { showAfresh(); }
    void cleanup() { close(); }

    void buttonsThatAppearInTheLibraryGetTheirOwnPlace() {
        press(Qt::Key_O, Qt::ControlModifier);
        click("Folders and token");
        click("On this computer");
        press(Qt::Key_Escape);
        open(wordsModel());
        desktop_->library().setDownloadFolder(home_->path());
        desktop_->library().setToken("hf_secret");

        press(Qt::Key_O, Qt::ControlModifier);
        QVERIFY(item("unloadModel"));
        QCOMPARE(coveredButton(), "");
        QCOMPARE_GT(areaOf(item("unloadModel")).left(), areaOf(item("openModelFile")).right());
        click("Folders and token");
        QVERIFY(item("resetDownloadFolder") && item("forgetToken"));
        QCOMPARE(coveredButton(), "");
        QCOMPARE_GT(areaOf(item("resetDownloadFolder")).left(), areaOf(item("downloadFolder")).right());
        QCOMPARE_GT(areaOf(item("forgetToken")).left(), areaOf(item("saveToken")).right());
    }

    void everyRefusedFileCanBeRead() {
        for (int file = 0; file < 20; ++file)
            desktop_->outbox().files()->attachFile(saved(home_->filePath(QString("%1.pdf").arg(file)), "%PDF-1.4"));
        awaitFiles();
        QCOMPARE(chat().problem().count("was not attached"), 20);
        QList<QQuickItem*> texts = visibleItems();
        texts.removeIf([this](const QQuickItem* each) {
            return !each->inherits("QQuickTextEdit") || each->property("text") != chat().problem();
        });
        QCOMPARE(texts.size(), 1);
        const QQuickItem* frame = texts[0];
        while (!frame->clip())
            frame = frame->parentItem();
        const auto endIsInSight = [&] {
            draw();
            return areaOf(texts[0]).bottom() <= areaOf(frame).bottom();
        };
        QVERIFY(!endIsInSight());
        const QPointF at = areaOf(frame).center();
        QWheelEvent wheel(at, window_->mapToGlobal(at), {}, {0, -12'000}, {}, {}, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(window_, &wheel);
        QVERIFY(endIsInSight());

        for (int presses = 0; presses < 4 && !frame->hasActiveFocus(); ++presses)
            press(Qt::Key_Backtab, Qt::ShiftModifier);
        press(Qt::Key_Home);
        QVERIFY(!endIsInSight());
        press(Qt::Key_End);
        QVERIFY(endIsInSight());
    }

    void aMaximisedWindowComesBackSoAndKeepsItsOwnSize() {
        window_->resize(900, 620);
        WAIT_UNTIL(settings().windowSize() == QSize(900, 620));
        window_->showMaximized();
        draw();
        restart();
        QCOMPARE(window_->visibility(), QWindow::Maximized);
        window_->showMinimized();
        draw();
        restart();
        QCOMPARE(window_->visibility(), QWindow::Maximized);
        QCOMPARE(settings().windowSize(), QSize(900, 620));

        window_->showNormal();
        window_->resize(880, 600);
        draw();
        restart();
        QCOMPARE(window_->visibility(), QWindow::Windowed);
        QCOMPARE(window_->size(), QSize(880, 600));
    }

    void everyEditableTextHasTheWholeMenu_data() {
        QTest::addColumn<QString>("field");
        for (const char* field : {"composer", "search", "System prompt", "presetName"})
            QTest::newRow(field) << field;
    }

    void everyEditableTextHasTheWholeMenu() {
        QFETCH(QString, field);
        press(Qt::Key_Comma, Qt::ControlModifier);
        click(field);
        type("Tea");
        chooseFromMenu(field, "selectAll");
        chooseFromMenu(field, "cut");
        QCOMPARE(textOf(field), "");
        QCOMPARE(QGuiApplication::clipboard()->text(), "Tea");
        chooseFromMenu(field, "undo");
        QCOMPARE(textOf(field), "Tea");
        chooseFromMenu(field, "redo");
        QCOMPARE(textOf(field), "");
        press(Qt::Key_Menu);
        click("paste");
        type("pot");
        QCOMPARE(textOf(field), "Teapot");
    }

    void theMenuGivesNoSecretAwayAndEditsNoMessage() {
        press(Qt::Key_O, Qt::ControlModifier);
        click("Folders and token");
        click("hubToken");
        type("hf_secret");
        press(Qt::Key_A, Qt::ControlModifier);
        rightClick("hubToken");
        QVERIFY(item("cut") && !item("cut")->isEnabled() && !item("copy")->isEnabled());
        press(Qt::Key_Escape);
        press(Qt::Key_Escape);

        open(wordsModel());
        send("Hello");
        awaitReply();
        rightClick("messageText");
        QVERIFY(item("copy") && !item("cut") && !item("undo") && !item("paste"));
    }

    void aNewProjectThatIsLeftUntouchedGoes() {
        open(wordsModel());
        send("Hello");
        awaitReply();
        const ChatId before = chat().id();
        click("newProject");
        press(Qt::Key_Escape);
        QCOMPARE(desktop_->projects().rowCount(), 0);
        QCOMPARE(chat().id(), before);

        click("newProject");
        draw();
        restart();
        QCOMPARE(desktop_->projects().rowCount(), 0);
    }

    void aProjectThatWasNamedOrAcceptedStays() {
        click("newProject");
        type("Coast");
        press(Qt::Key_Escape);
        click("newProject");
        click("projectDone");
        QMetaObject::invokeMethod(window_, "editProject", Q_ARG(bool, false));
        QVERIFY(item("projectName"));
        press(Qt::Key_Escape);
        QCOMPARE(desktop_->projects().rowCount(), 2);
    }
};

QTEST_MAIN(ControlsTest)
#include "controls_test.moc"
