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
};

QTEST_MAIN(SettingsWindowTest)
#include "settings_window_test.moc"
