#include "tests/qml/shown_window.h"

using namespace parlor::app;
using namespace parlor::test;

class SettingsWindowTest : public QObject, public ShownWindow {
    Q_OBJECT

    void fill(const QString& field, const QString& text) const {
        QVERIFY2(item(field), qPrintable(field));
        item(field)->forceActiveFocus();
        type(text);
    }

    /// As in the archive, Parlor finds the script that makes its menu entry.
    void showAsUnpacked() {
        QVERIFY(!item("menuOffer"));
        const std::filesystem::path folder = home_->filePath("parlor/packaging").toStdString();
        std::filesystem::create_directories(folder);
        std::filesystem::create_symlink(referenceData("../../../packaging/desktop-entry"), folder / "desktop-entry");
        show();
        WAIT_UNTIL(item("menuOffer"));
    }

    QString menuEntry() const { return home_->filePath("applications/parlor.desktop"); }

private slots:
    void init() { showAfresh(); }
    void cleanup() { close(); }

    void thePanelNeedsNoScrollingInASmallWindow() {
        open(wordsModel());
        window_->resize(800, 600);
        press(Qt::Key_Comma, Qt::ControlModifier);
        const QRectF inSight = areaOf(item("settingsPanel"));
        for (const char* control : {"Temperature", "System prompt", "presetName", "Threads slider"})
            QVERIFY2(item(control) && inSight.contains(areaOf(item(control))), control);
        QVERIFY(!item("Context length") && !item("Top-k"));

        click("allSettings");
        QVERIFY(item("Top-k"));
        press(Qt::Key_Escape);
        QVERIFY(!item("Top-k") && item("Temperature")->hasActiveFocus());
    }

    void aPresetIsSavedUsedAndDeleted() {
        press(Qt::Key_Comma, Qt::ControlModifier);
        values().setSystemPrompt("Be brief.");
        click("presetName");
        enter("<b>Brief</b> " + QString(200, u'f'));
        QVERIFY(areaOf(item("settingsPanel")).contains(areaOf(item("removePreset"))));
        values().setSystemPrompt({});
        click("preset");
        QCOMPARE(textOf("System prompt"), "Be brief.");
        click("removePreset");
        QVERIFY(!item("preset"));
    }

    void eachPageHoldsWhatItSaysItAppliesTo() {
        open(tinyModelFile());
        send("Hello");
        awaitReply();
        const ChatId first = chat().id();
        chat().startNew();

        showSettings("This chat");
        VERIFY_MENTIONS(textOf("settingsScope"), "For this chat");
        fill("Top-k", "7");
        click("This model");
        QCOMPARE(values().topK()->integer(), 7);
        VERIFY_MENTIONS(textOf("settingsScope"), "For " + desktop_->models().name());
        fill("Context length", "256");
        click("Appearance");
        VERIFY_MENTIONS(textOf("settingsScope"), "For the whole app");
        fill("Text size", "110");
        press(Qt::Key_Escape);

        chat().open(first);
        open(wordsModel());
        showSettings("This chat");
        QVERIFY(textOf("Top-k") != "7");
        click("This model");
        VERIFY_MENTIONS(textOf("settingsScope"), "For " + desktop_->models().name());
        QCOMPARE(textOf("Context length"), "4096");
        QCOMPARE(settings().contextFor(tinyModelFile()), 256);
        click("Appearance");
        QCOMPARE(textOf("Text size"), "110");
    }

    void aTemplateOutlastsItsPage() {
        open(wordsModel());
        showSettings("This model");
        fill("Chat template", "{{ messages[0].content }}");
        click("API");
        click("This model");
        QCOMPARE(textOf("Chat template"), "{{ messages[0].content }}");
    }

    void theModelsTitlesCanBeSwitchedOff() {
        // show() turns them off, so what is stored is read without it.
        settings().setWritesTitles(true);
        showSettings("Appearance");
        click("The first line");
        desktop_.reset();
        QVERIFY(!parlor::app::Desktop().settings().writesTitles());
    }

    void anUnpackedCopyOffersItsMenuEntry() {
        showAsUnpacked();
        QVERIFY(!QFile::exists(menuEntry()));
        click("addToMenu");
        WAIT_UNTIL(!item("menuOffer"));
        VERIFY_CONTAINS(readFile(menuEntry().toStdString()), QCoreApplication::applicationFilePath().toStdString());

        showSettings("Appearance");
        click("No entry");
        WAIT_UNTIL(!QFile::exists(menuEntry()));
        QVERIFY(!settings().offersMenuEntry());
    }

    void aDeclinedMenuEntryIsNotOfferedAgain() {
        showAsUnpacked();
        click("declineMenu");
        show();
        showSettings("Appearance");
        WAIT_UNTIL(item("No entry"));
        QVERIFY(!item("menuOffer") && !QFile::exists(menuEntry()));
    }

    void anotherCopysMenuEntryStays() {
        writeFile(menuEntry().toStdString(), "another");
        showAsUnpacked();
        showSettings("Appearance");
        click("No entry");
        desktop_.reset();
        QCOMPARE(readFile(menuEntry().toStdString()), "another");
    }

    void aMenuThatCannotBeWrittenIsExplained() {
        showAsUnpacked();
        writeFile(home_->filePath("applications").toStdString(), "in the way");
        click("addToMenu");
        WAIT_UNTIL(textOf("menuOffer").contains("could not be changed"));
        VERIFY_MENTIONS(textOf("menuOffer"), home_->filePath("applications"));
    }
};

QTEST_MAIN(SettingsWindowTest)
#include "settings_window_test.moc"
