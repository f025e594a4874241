#include "app/content/token_writer.h"
#include "tests/qml/shown_window.h"

#include <QClipboard>
#include <QFileInfo>
#include <QTextDocument>

using namespace parlor::app;
using namespace parlor::test;

class InsideViewTest : public QObject, public ShownWindow {
    Q_OBJECT

    QList<RatedToken> tokens() const { return chat().tokensOf(1)->tokens; }

    void askAndLookInside() {
        open(wordsModel());
        send("<b>Hello</b>");
        awaitReply();
        click("lookInside");
        QVERIFY(item("tokenText"));
    }

private slots:
    void init() { showAfresh(); }
    void cleanup() { close(); }

    void coloursEachTokenByItsProbability() {
        const auto rated = [](const char* spelling, float probability) {
            const TokenChoice choice{0, probability, spelling};
            return RatedToken{choice, {choice}};
        };
        QList<RatedToken> written{rated("<b>", 0.95F), rated("a", 0.7F), rated("\n", 0.4F), rated("\xF0\x9F", 0.05F)};
        QTextDocument document;
        TokenWriter writer(&document, {Qt::blue, Qt::green, Qt::yellow, Qt::red}, Qt::gray);
        writer.write(written);
        writer.write(written << rated("\x8E", 1) << rated("\x84", 1) << rated("z", 0.2F));
        QCOMPARE(document.toPlainText(), "<b>a↵\n🎄z");

        QList<QBrush> colours;
        QList<int> owners;
        for (const TokenWriter::Span& span : writer.spans()) {
            QTextCursor cursor(&document);
            cursor.setPosition(span.start + 1);
            colours << cursor.charFormat().background();
            owners << span.token;
        }
        QCOMPARE(colours, (QList<QBrush>{Qt::NoBrush, Qt::blue, Qt::green, Qt::red, Qt::yellow}));
        QCOMPARE(owners, (QList{0, 1, 2, 3, 6}));
        QCOMPARE(labelOf(" a\n"), "␣a↵");
        QCOMPARE(labelOf("\u00A0é\u200B"), "<U+00A0>é<U+200B>");
        QCOMPARE(labelOf("\xF0\x9F"), "<F0 9F>");
    }

    void pointingShowsTheAlternativesAndAClickBranches() {
        askAndLookInside();
        const RatedToken first = tokens().first();
        QVERIFY(!item("alternative"));
        QTest::mouseMove(window_, areaOf(item("tokenText")).topLeft().toPoint() + QPoint(2, 8));
        WAIT_UNTIL(item("alternative", TokenRecord::alternatives - 1));
        click("alternative", 2);
        awaitReply();
        QCOMPARE(textOf("branchNumber"), "2 / 2");
        QCOMPARE(tokens().first().chosen, first.likeliest[2]);
        QVERIFY2(item("tokenText"), "The branch is shown from the inside too");
    }

    void theKeyboardBranches() {
        open(wordsModel());
        send("Hello");
        awaitReply();
        const QList<RatedToken> before = tokens();
        press(Qt::Key_I, Qt::ControlModifier);
        press(Qt::Key_End);
        press(Qt::Key_Escape);
        QVERIFY(!item("alternative"));
        press(Qt::Key_Home);
        press(Qt::Key_Right);
        press(Qt::Key_Down);
        press(Qt::Key_Return);
        awaitReply();
        const auto turn = std::ranges::mismatch(before, chat().tokensOf(1)->tokens).in1 - before.begin();
        QVERIFY(turn > 0 && turn < before.size());
        QCOMPARE(tokens()[turn].chosen, before[turn].likeliest[1]);
        QVERIFY(item("tokenText")->hasActiveFocus());

        press(Qt::Key_Left, Qt::AltModifier);
        QCOMPARE(tokens(), before);
        press(Qt::Key_I, Qt::ControlModifier);
        QVERIFY(!item("tokenText") && item("composer")->hasActiveFocus());
    }

    void showsTheExactPromptAfterARestartWithNoModel() {
        askAndLookInside();
        const ChatId id = chat().id();
        const QString shown = textOf("tokenText");
        show();
        chat().open(id);
        click("lookInside");
        QCOMPARE(textOf("tokenText"), shown);
        click("showPrompt");
        const QString prompt = "<|im_start|>user\n<b>Hello</b><|im_end|>\n<|im_start|>assistant\n";
        QCOMPARE(textOf("promptText"), prompt);
        click("copyPrompt");
        QCOMPARE(QGuiApplication::clipboard()->text(), prompt);
        QVERIFY(!desktop_->models().isLoaded());
    }

    void offersTheReplysOwnModel() {
        askAndLookInside();
        open(tinyModelFile());
        VERIFY_MENTIONS(textOf("insideNote"), QFileInfo(wordsModel()).fileName() + " wrote this reply");
        click("openItsModel");
        WAIT_UNTIL(chat().model() == wordsModel());
        QVERIFY(!item("insideNote"));

        chat().edit(1, "By hand");
        VERIFY_MENTIONS(textOf("insideNote"), "No tokens were kept");
    }

    void answerNowEndsTheThinking() {
        open(wordsModel());
        settings().chatTemplate()->setSource("{{ messages[-1].content }}{{ '<think>' if add_generation_prompt }}");
        values().replyLimit()->set(1'000'000);
        send("Hello");
        WAIT_UNTIL(item("answerNow"));
        QCOMPARE(messages()[1].text(), "");
        item("answerNow")->forceActiveFocus();
        press(Qt::Key_Space);
        WAIT_UNTIL(!messages()[1].text().isEmpty());
        QVERIFY(!item("answerNow"));
    }

    void theGraphHasABarForEachSpeed() {
        for (int half = 0; half < 4; ++half)
            chat().gauges()->showProgress({.replyTokens = 1 + 5 * half * (half + 1), .replySeconds = half * 0.5}, {});
        QList<double> heights;
        const QQuickItem* graph = item("speedGraph");
        for (const QQuickItem* bar : graph->childItems())
            if (bar->height() > 0)
                heights << bar->height();
        // 20, 40 and 60 tokens a second, in 16 pixels.
        QCOMPARE(heights, (QList<double>{6, 11, 16}));
    }
};

QTEST_MAIN(InsideViewTest)
#include "inside_view_test.moc"
