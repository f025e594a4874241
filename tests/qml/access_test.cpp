#include "app/settings/translation.h"
#include "tests/qml/shown_window.h"

#include <QAccessible>
#include <QClipboard>
#include <QQuickTextDocument>
#include <QTextBlock>
#include <QTranslator>

using namespace parlor::app;
using namespace parlor::test;

namespace {

bool isControl(const QQuickItem* item) {
    const auto kinds = {"QQuickAbstractButton", "QQuickTextInput", "QQuickTextEdit", "QQuickSlider"};
    return item->activeFocusOnTab() ||
           std::ranges::any_of(kinds, [&](const char* kind) { return item->inherits(kind); });
}

QString accessibleName(QQuickItem* item) {
    const QAccessibleInterface* interface = QAccessible::queryAccessibleInterface(item);
    return interface != nullptr ? interface->text(QAccessible::Name) : QString();
}

QString describe(QQuickItem* item) {
    QString place = accessibleName(item);
    for (const QQuickItem* step = item; step != nullptr; step = step->parentItem())
        place += QString(" < ") + step->metaObject()->className();
    return place;
}

} // namespace

/// The window for those who use a keyboard, a screen reader, larger text or another language.
class AccessTest : public QObject, public ShownWindow {
    Q_OBJECT

    void import(const QString& question, const QString& answer) const {
        const QString json = R"([{"role": "user", "content": "%1"},
                                 {"role": "assistant", "content": "%2", "reasoning_content": "Hm"}])";
        desktop_->open(QUrl::fromLocalFile(saved(home_->filePath("chat.json"), json.arg(question, answer).toUtf8())));
        WAIT_UNTIL(messages().size() == 2);
    }

    void fillTheWindow() const {
        open(wordsModel());
        import("Hello", R"(A [link](https://example.org)\n\n```c\nint x;\n```)");
        values().replyLimit()->set(8);
        send("More");
        awaitReply();
        chat().regenerate(3);
        awaitReply();
        values().temperature()->set(0.5);
        values().setSystemPrompt("Be brief.");
        settings().setAppearance(Settings::Dark);
        settings().savePreset("Mine", &values());
        press(Qt::Key_Comma, Qt::ControlModifier);
    }

    QString unnamedControls() const {
        QStringList unnamed;
        for (QQuickItem* each : visibleItems())
            if (isControl(each) && accessibleName(each).trimmed().isEmpty())
                unnamed << describe(each);
        return unnamed.join(u'\n');
    }

    /// Tab must reach each button in that part of the window, and bring it into sight.
    void tabThrough(const QQuickItem* part) const {
        QList<QQuickItem*> unreached = visibleItems();
        // The list of chats takes the keys for the menu of its rows.
        unreached.removeIf([part](const QQuickItem* each) {
            return !part->isAncestorOf(each) || !each->inherits("QQuickAbstractButton") || !each->isEnabled() ||
                   each->objectName() == "chatMenu";
        });
        for (int presses = 0; presses < 150 && !unreached.isEmpty(); ++presses) {
            QTest::keyClick(window_, Qt::Key_Tab);
            QQuickItem* focused = window_->activeFocusItem();
            QVERIFY2(areaOf(window_->contentItem()).intersects(areaOf(focused)), qPrintable(describe(focused)));
            unreached.removeAll(focused);
        }
        QVERIFY2(unreached.isEmpty(), qPrintable(unreached.isEmpty() ? "" : describe(unreached.first())));
    }

    /// Where a word of a message starts, from the left of its text.
    double offsetOf(const QString& word, QQuickItem* text) const {
        const QTextDocument* document = text->property("textDocument").value<QQuickTextDocument*>()->textDocument();
        QRectF place;
        QMetaObject::invokeMethod(text, "positionToRectangle", Q_RETURN_ARG(QRectF, place),
                                  Q_ARG(int, static_cast<int>(document->toPlainText().indexOf(word))));
        return place.x();
    }

    QQuickItem* messageText(bool ofReply) const {
        QQuickItem* first = item("messageText");
        return first->property("markdown").toBool() == ofReply ? first : item("messageText", 1);
    }

private slots:
    void init() { showAfresh(); }

    void cleanup() {
        close();
        qDeleteAll(qApp->findChildren<QTranslator*>());
        QGuiApplication::setLayoutDirection(Qt::LeftToRight);
    }

#define VERIFY_ALL_NAMED() QVERIFY2(unnamedControls().isEmpty(), qPrintable(unnamedControls()))

    void everyControlHasAName() {
        VERIFY_ALL_NAMED();
        fillTheWindow();
        QCOMPARE_GT(std::ranges::count_if(visibleItems(), isControl), 30);
        VERIFY_ALL_NAMED();
        for (const QKeyCombination keys :
             {Qt::ControlModifier | Qt::Key_O, Qt::ControlModifier | Qt::Key_F, Qt::ControlModifier | Qt::Key_Slash,
              Qt::AltModifier | Qt::Key_E, Qt::AltModifier | Qt::Key_A}) {
            const auto before = visibleItems();
            press(keys.key(), keys.keyboardModifiers());
            QVERIFY(visibleItems() != before);
            VERIFY_ALL_NAMED();
            press(Qt::Key_Escape);
        }
        press(Qt::Key_O, Qt::ControlModifier);
        for (const char* page : {"Get a model", "Folders and token", "addFolder"}) {
            click(page);
            VERIFY_ALL_NAMED();
        }
        QVERIFY(item("pickButton"));
        press(Qt::Key_Escape);
        press(Qt::Key_Escape);
        press(Qt::Key_I, Qt::ControlModifier);
        press(Qt::Key_Right);
        QVERIFY(item("alternative"));
        VERIFY_ALL_NAMED();
        press(Qt::Key_Escape);
        click("showPrompt");
        QVERIFY(item("promptText"));
        VERIFY_ALL_NAMED();
        press(Qt::Key_Escape);
        click("chatMenu");
        QVERIFY(item("rename"));
        VERIFY_ALL_NAMED();
    }

    void tabReachesEveryButtonAndBringsItIntoSight() {
        fillTheWindow();
        window_->resize(1080, 480);
        tabThrough(window_->contentItem());
    }

    void eachPageOfTheSettingsIsNamedAndReachedByKeys() {
        fillTheWindow();
        desktop_->api().port()->set(0);
        desktop_->api().setEnabled(true);
        window_->resize(800, 480);
        press(Qt::Key_S, Qt::AltModifier);
        for (const char* page : {"This chat", "This model", "Appearance", "Speed and memory", "CPU and GPU",
                                 "Tool servers", "API", "Several computers"}) {
            QVERIFY2(item(page)->hasActiveFocus(), page);
            QCOMPARE(accessibleName(item(page)), page);
            VERIFY_ALL_NAMED();
            tabThrough(item("settingsPage"));
            for (int presses = 0; presses < 50 && !item(page)->hasActiveFocus(); ++presses)
                press(Qt::Key_Tab);
            press(Qt::Key_Down);
        }
    }

    void keysActOnTheLastReply() {
        open(wordsModel());
        send("Hello");
        awaitReply();
        messageText(true)->forceActiveFocus();
        press(Qt::Key_R, Qt::ControlModifier);
        awaitReply();
        QCOMPARE(textOf("branchNumber"), "2 / 2");
        press(Qt::Key_C, Qt::AltModifier);
        awaitReply();
        QCOMPARE(messages()[1].details.tokens, 16);
        press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
        QCOMPARE(QGuiApplication::clipboard()->text(), messages()[1].text());
        press(Qt::Key_E, Qt::AltModifier);
        QCOMPARE(textOf("messageEditor"), "Hello");
    }

    void theListHasEveryShortcutOfTheWindow() {
        press(Qt::Key_F1);
        QVERIFY(item("shortcuts"));
        QStringList listed;
        for (const QQuickItem* each : visibleItems())
            if (each->objectName() == "shortcutKeys")
                listed += each->property("text").toString().replace(u'−', u'-').split(", ");
        int found = 0;
        for (const QObject* shortcut : window_->findChildren<QObject*>()) {
            const QString keys =
                shortcut->inherits("QQuickShortcut") ? shortcut->property("portableText").toString() : "";
            QVERIFY2(keys.isEmpty() || listed.contains(keys), qPrintable(keys));
            found += keys.isEmpty() ? 0 : 1;
        }
        QCOMPARE_GT(found, 15);
        press(Qt::Key_Escape);
        QVERIFY(!item("shortcuts") && item("composer")->hasActiveFocus());
    }

    void keysChangeTheTextSizeWhichIsKept() {
        const auto size = [this] { return item("composer")->property("font").value<QFont>().pixelSize(); };
        QCOMPARE(size(), 15);
        press(Qt::Key_Plus, Qt::ControlModifier);
        press(Qt::Key_Equal, Qt::ControlModifier);
        QCOMPARE(size(), 18);
        show();
        QCOMPARE(size(), 18);
        press(Qt::Key_0, Qt::ControlModifier);
        QCOMPARE(size(), 15);
        for (int presses = 0; presses < 4; ++presses)
            press(Qt::Key_Minus, Qt::ControlModifier);
        QCOMPARE(size(), 12);
    }

    void eachKindOfSettingResetsByKeyboard() {
        fillTheWindow();
        for (const char* button : {"Temperature reset", "System prompt reset", "Theme reset"}) {
            if (button == std::string_view("Theme reset"))
                showSettings("Appearance");
            QVERIFY2(item(button), button);
            item(button)->forceActiveFocus();
            press(Qt::Key_Return);
            QVERIFY2(!item(button), button);
        }
        QVERIFY(!values().temperature()->isChosen());
        QCOMPARE(values().systemPrompt(), "");
        QCOMPARE(settings().appearance(), Settings::System);
    }

    void eachLineRunsInItsOwnDirection() {
        import("שלום עולם", R"(مرحبا بالعالم\n\n- أول\n\nEnglish\n\n```\nשם = 1\n```)");
        QQuickItem* reply = messageText(true);
        QCOMPARE_GT(offsetOf("مرحبا", reply), reply->width() - 4);
        QCOMPARE_GT(offsetOf("أول", reply), reply->width() - 40);
        QCOMPARE_LT(offsetOf("أول", reply), reply->width() - 20);
        QCOMPARE_LT(offsetOf("English", reply), 4);
        QCOMPARE_LT(offsetOf("שם", reply), 100);

        QQuickItem* question = messageText(false);
        for (const char* word : {"שלום", "ם"})
            QVERIFY(areaOf(question->parentItem()).contains(question->mapToScene({offsetOf(word, question), 5})));
    }

    void aTranslationIsLoadedAndMirrorsTheWindow() {
        const auto sidebarIsLeft = [this] { return areaOf(item("search")).x() < areaOf(item("composer")).x(); };
        installTranslation(QLocale("ar_EG"));
        show();
        QCOMPARE(textOf("cacheGauge"), "No model");
        QVERIFY(sidebarIsLeft());

        installTranslation(QLocale("he_IL"));
        show();
        QCOMPARE(textOf("cacheGauge"), "אין מודל");
        QVERIFY(!sidebarIsLeft());
    }
};

QTEST_MAIN(AccessTest)
#include "access_test.moc"
