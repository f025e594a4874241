#include "tests/desktop/mock_portal.h"
#include "tests/qml/shown_window.h"

using namespace parlor::app;
using namespace parlor::test;

/// Choosing files: through a mock of the desktop's dialog, and in the sheets that stand in for it.
class FileDialogTest : public QObject, public ShownWindow {
    Q_OBJECT

    PrivateBus bus_;
    MockPortal portal_{bus_};

    QString put(const QString& name) const { return saved(home_->filePath(name), name.toUtf8()); }
    QVariant option(const char* name) const { return portal_.dialogs.last().options.value(name); }

    QStringList attached() const {
        awaitFiles();
        QStringList names;
        for (const Attachment& attachment : chat().attachments())
            names << attachment.name;
        return names;
    }

    /// Clicks a button, and then an entry of its menu if one is named.
    void awaitDialog(const QString& button, const QString& kind = {}) const {
        const qsizetype before = portal_.dialogs.size();
        click(button);
        if (!kind.isEmpty()) {
            WAIT_UNTIL(item(kind));
            click(kind);
        }
        WAIT_UNTIL(portal_.dialogs.size() > before);
        draw();
    }

    QStringList globs() const {
        using Filters = QList<std::pair<QString, QList<std::pair<uint, QString>>>>;
        QStringList all;
        if (option("filters").value<QDBusArgument>().currentSignature() == "a(sa(us))")
            for (const auto& filter : qdbus_cast<Filters>(option("filters")))
                for (const auto& [kind, text] : filter.second)
                    all << (kind == 0 ? text : QString());
        return all;
    }

    void awaitSheet(const QString& button) {
        portal_.stop();
        click(button);
        WAIT_UNTIL(item("hiddenFiles"));
    }

    /// The names in the sheet's list, from the top.
    QStringList listed(bool onlyChosen = false) const {
        QMap<double, QString> names;
        for (const QQuickItem* each : visibleItems())
            if (each->objectName().endsWith("Entry") && (!onlyChosen || each->property("highlighted").toBool()))
                names[each->y()] = each->property("label").toString();
        return names.values();
    }

    void clickEntry(const QString& name, Qt::KeyboardModifiers modifiers = {}) const {
        for (const QQuickItem* each : visibleItems())
            if (each->property("label") == name)
                QTest::mouseClick(window_, Qt::LeftButton, modifiers, areaOf(each).center().toPoint());
    }

private slots:
    void init() {
        portal_.start();
        showAfresh();
    }

    void cleanup() {
        close();
        // What is still on its way must not reach the next test.
        portal_.stop();
        QTest::qWait(50);
    }

    void filesAndFoldersAreAttached() {
        awaitDialog("attach", "chooseFiles");
        QCOMPARE(portal_.dialogs.last().method, "OpenFile");
        QCOMPARE(portal_.dialogs.last().title, "Attach files");
        QCOMPARE(option("accept_label"), "Attach");
        QCOMPARE(option("multiple"), true);
        QCOMPARE(option("directory"), false);
        QVERIFY(!item("fileName"));
        portal_.pick({put("Модели/é #1 100%41?.txt"), put("Модели/b.txt")});
        WAIT_UNTIL(attached().size() == 2);
        QCOMPARE(attached(), QStringList({"é #1 100%41?.txt", "b.txt"}));
        QVERIFY(item("composer")->hasActiveFocus());

        awaitDialog("attach", "chooseFolder");
        QCOMPARE(option("directory"), true);
        QCOMPARE(option("current_folder"), home_->filePath("Модели/").toUtf8().append('\0'));
        put("Notes/c.txt");
        portal_.pick({home_->filePath("Notes")});
        WAIT_UNTIL(attached().size() == 3);
        QCOMPARE(portal_.closedHandles, QStringList());
    }

    void theKeyboardReachesTheDialog() {
        press(Qt::Key_A, Qt::AltModifier);
        WAIT_UNTIL(item("chooseFiles"));
        press(Qt::Key_Return);
        WAIT_UNTIL(portal_.dialogs.size() == 1);
        QCOMPARE(option("directory"), false);
    }

    void aModelIsAFileOrAFolder() {
        awaitDialog("openOwnModel", "chooseFiles");
        QCOMPARE(globs(), QStringList({"*.[gG][gG][uU][fF]", "*"}));
        QCOMPARE(option("multiple"), false);
        portal_.pick({tinyModelFile()});
        WAIT_UNTIL(desktop_->models().path() == tinyModelFile());

        click("modelButton");
        awaitDialog("openModelFile", "chooseFolder");
        QCOMPARE(option("directory"), true);
        portal_.pick({wordsModel()});
        WAIT_UNTIL(desktop_->models().path() == wordsModel());
    }

    void theLibraryAndAProjectGetFolders() {
        const QString folder = QFileInfo(put("Shelf/a.txt")).path();
        click("modelButton");
        click("Folders and token");
        awaitDialog("changeDownloadFolder");
        QCOMPARE(option("directory"), true);
        portal_.pick({folder});
        WAIT_UNTIL(desktop_->library().downloadFolder() == folder);
        press(Qt::Key_Escape);

        click("newProject");
        awaitDialog("addSource", "chooseFolder");
        portal_.pick({folder});
        WAIT_UNTIL(textOf("source") == folder);
        awaitDialog("addSource", "chooseFiles");
        click("projectDone");
        WAIT_UNTIL(portal_.closedHandles == QStringList{portal_.dialogs.last().handle});
    }

    void aChatIsImportedAndExported() {
        awaitDialog("import", "chooseFiles");
        QCOMPARE(globs(), QStringList({"*.[jJ][sS][oO][nN]", "*.[jJ][sS][oO][nN][lL]", "*.[zZ][iI][pP]", "*"}));
        portal_.pick({saved(home_->filePath("in.json"), R"([{"role": "user", "content": "Plan a picnic"}])")});
        WAIT_UNTIL(messages().size() == 1);

        click("chatMenu");
        awaitDialog("export", "exportJson");
        QCOMPARE(portal_.dialogs.last().method, "SaveFile");
        QCOMPARE(option("current_name"), "Plan a picnic.json");
        portal_.pick({home_->filePath("out.json")});
        WAIT_UNTIL(contentsOf(home_->filePath("out.json")).contains("Plan a picnic"));
    }

    void cancellingBringsNoSheet_data() {
        QTest::addColumn<uint>("code");
        QTest::newRow("Cancel") << 1U;
        QTest::newRow("Escape in GTK's dialog") << 2U;
    }

    void cancellingBringsNoSheet() {
        QFETCH(uint, code);
        click("search");
        awaitDialog("attach", "chooseFiles");
        QTest::qWait(600);
        portal_.respond(code, {QUrl::fromLocalFile(put("a.txt")).toString()});
        WAIT_UNTIL(item("composer")->hasActiveFocus() || item("fileName"));
        QVERIFY(!item("fileName"));
        QCOMPARE(attached(), QStringList());
    }

    void askingAgainClosesTheEarlierDialog() {
        awaitDialog("attach", "chooseFiles");
        awaitDialog("attach", "chooseFiles");
        QCOMPARE(portal_.closedHandles, QStringList{portal_.dialogs.first().handle});
        portal_.pick({put("stale.txt")}, 0);
        portal_.pick({put("fresh.txt")});
        WAIT_UNTIL(!attached().isEmpty());
        QCOMPARE(attached(), QStringList{"fresh.txt"});
    }

    void aPortalMayChooseWhereItAnswers() {
        portal_.behaviour.choosesItsOwnHandle = true;
        awaitDialog("attach", "chooseFiles");
        // Until the window has heard where, it cannot listen.
        const QString file = put("a.txt");
        WAIT_UNTIL((portal_.pick({file}), draw(), !attached().isEmpty()));
    }

    void theSheetStandsInForAPortalThatFails_data() {
        QTest::addColumn<QString>("fault");
        for (const char* fault : {"absent", "old", "silent", "refuses", "has no back end", "dies", "gives no file"})
            QTest::newRow(fault) << fault;
    }

    void theSheetStandsInForAPortalThatFails() {
        QFETCH(QString, fault);
        portal_.behaviour.version = fault == "old" ? 2 : 3;
        portal_.behaviour.isSilent = fault == "silent";
        portal_.behaviour.refuses = fault == "refuses";
        if (fault == "has no back end")
            portal_.behaviour.answerAtOnce = 2;
        if (fault == "absent")
            portal_.stop();
        click("attach");
        WAIT_UNTIL(item("chooseFiles") || item("fileName"));
        if (item("chooseFiles"))
            click("chooseFiles");
        if (fault == "dies" || fault == "gives no file")
            WAIT_UNTIL(!portal_.dialogs.isEmpty());
        if (fault == "dies")
            portal_.stop();
        if (fault == "gives no file")
            portal_.respond(0, {"sftp://attic/a.txt"});
        WAIT_UNTIL(item("fileName"));
        enter(put("a.txt"));
        QCOMPARE(attached(), QStringList{"a.txt"});
    }

    void theSheetSelectsRanges() {
        for (const char* name : {"a", "b", "c", "d", "e"})
            put(QString("Notes/") + name);
        awaitSheet("attach");
        enter("Notes");
        const auto chosen = [this] { return listed(true).join(""); };
        press(Qt::Key_A, Qt::ControlModifier);
        QCOMPARE(chosen(), "abcde");
        clickEntry("b");
        clickEntry("d", Qt::ShiftModifier);
        QCOMPARE(chosen(), "bcd");
        press(Qt::Key_Up, Qt::ShiftModifier);
        QCOMPARE(chosen(), "bc");
        press(Qt::Key_Home, Qt::ShiftModifier);
        QCOMPARE(chosen(), "ab");
        clickEntry("e", Qt::ControlModifier);
        clickEntry("d", Qt::ControlModifier | Qt::ShiftModifier);
        QCOMPARE(chosen(), "abde");
        press(Qt::Key_A, Qt::ControlModifier);
        clickEntry("c", Qt::ControlModifier);
        click("fileAction");
        QCOMPARE(attached(), QStringList({"a", "b", "d", "e"}));
    }

    void theSheetsShowHiddenFilesOnRequest() {
        for (const char* name : {".lmstudio/a.json", "b.JSONL", "c.zip", "d.txt", ".e.gguf", "f.json"})
            put(QString("Notes/") + name);
        awaitSheet("import");
        enter("Notes");
        QCOMPARE(listed(), QStringList({"b.JSONL", "c.zip", "f.json"}));
        press(Qt::Key_H, Qt::ControlModifier);
        QCOMPARE(listed(), QStringList({".lmstudio", "b.JSONL", "c.zip", "f.json"}));
        clickEntry("c.zip");
        clickEntry(".lmstudio", Qt::ShiftModifier);
        QCOMPARE(listed(true), QStringList{".lmstudio"});
        click("fileAction");
        QVERIFY2(!item("fileName"), "The folder is taken, not entered");

        awaitSheet("openOwnModel");
        enter("~/Notes");
        QCOMPARE(listed(), QStringList());
        click("hiddenFiles");
        QCOMPARE(listed(), QStringList({".lmstudio", ".e.gguf"}));
    }
};

QTEST_MAIN(FileDialogTest)
#include "file_dialog_test.moc"
