#include "app/content/markdown.h"
#include "tests/content/shown_message.h"

#include <QAbstractItemModelTester>
#include <QDesktopServices>
#include <QMimeData>
#include <QQmlExtensionPlugin>
#include <QRandomGenerator>
#include <QTcpServer>
#include <QTextBlock>

Q_IMPORT_QML_PLUGIN(ParlorPlugin)

using namespace parlor::app;

namespace {

QString sample() {
    QFile file(PARLOR_SAMPLE);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

QString writtenAtOnce(const QString& text) {
    BlockStream stream(true);
    stream.append(text);
    QTextDocument document;
    DocumentWriter(&document, {}).write(stream.blocks(), 0);
    return document.toHtml();
}

} // namespace

class ContentTest : public QObject, public parlor::test::ShownMessage {
    Q_OBJECT

    QList<QUrl> opened_;

    QColor colourOf(const QString& text) {
        const QTextBlock block = document()->findBlock(positionOf(text));
        for (const QTextLayout::FormatRange& range : block.layout()->formats()) {
            if (block.position() + range.start == positionOf(text) && range.length == text.size())
                return range.format.foreground().color();
        }
        return {};
    }

public slots:
    void open(const QUrl& url) { opened_ << url; }

private slots:
    void initTestCase() {
        startEngine();
        for (const char* scheme : {"http", "https", "file"})
            QDesktopServices::setUrlHandler(scheme, this, "open");
    }

    void init() {
        showWindow();
        new QAbstractItemModelTester(body_->findChild<MessageDocument*>()->backdrops(), body_);
        new QAbstractItemModelTester(body_->findChild<MessageDocument*>()->codeCards(), body_);
        opened_.clear();
    }

    void cleanup() { window_.reset(); }

    void cleanupTestCase() {
        engine_.reset();
        for (const char* scheme : {"http", "https", "file"})
            QDesktopServices::unsetUrlHandler(scheme);
    }

    void markdownIsShown_data() {
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("expected");
        const auto same = [](const char* name, const char* text) { QTest::newRow(name) << text << text; };
        same("prices", "$5 or $9, $5-$9, US$5 and 7$, $HOME/$USER");
        same("arithmetic", "2*3*4, a*b*c, 2**3 or x**2, ~5 to ~10");
        same("html", "<div>\n<b>one<br>two</b> <!-- three -->");
        same("unfinished", "\\frac{1}{2 and $x^");
        QTest::newRow("marks") << "# A\n**b** *c* `d` ~~e~~ &lt;&#x1F600;" << "A\nb c d e <😀";
        QTest::newRow("bold price") << "**$5** or **$9**" << "$5 or $9";
        QTest::newRow("lists") << "3. a\n3. b\n   - c\n- [x] d" << "3.\ta\n4.\tb\n◦\tc\n✓\td";
        QTest::newRow("maths in code") << "`$a_1$`\n```\n\\(x\\) 2*3\n\n```" << "$a_1$\n\\(x\\) 2*3\n";
        QTest::newRow("escapes") << "\\[1\\] \\$a\\$" << "[1] $a$";
        QTest::newRow("CR LF") << "a\r\n\r\nb" << "a\nb";
        QTest::newRow("frame marks") << "a\uFDD0b\uFDD2" << "a\uFFFDb\uFFFD";
    }

    void markdownIsShown() {
        QFETCH(QString, source);
        show(source);
        QTEST(shown(), "expected");
    }

    void nothingVanishes() {
        const QString text = R"(<name> uses std::vector<int>, 2*3*4 costs $5 or $9, see `a\[0\]`)";
        show(text);
        QCOMPARE(shown(), QString(text).remove(u'`'));
        body_->setProperty("markdown", false);
        extend("\n\n# **a**\n");
        QCOMPARE(shown(), text + "\n\n# **a**\n");
    }

    void anImageIsAPlaceholder() {
        QTcpServer server;
        QVERIFY(server.listen(QHostAddress::LocalHost));
        const QString address = QString("http://127.0.0.1:%1/a.png").arg(server.serverPort());
        const QString tag = "<img src=\"" + address + "\">";
        show("![a cat](" + address + ") " + tag);
        window_->grabWindow();
        QTest::qWait(200);
        QCOMPARE(shown(), "[Image: a cat] " + tag);
        QVERIFY(!server.hasPendingConnections());
    }

    void aCellHoldsTwoLines() {
        const Blocks blocks = parseMarkdown("| a | b |\n|-|-|\n| one<br>two | `one<br>two` |");
        QCOMPARE(blocks.size(), 1);
        QCOMPARE(blocks[0].cells.value(2).value(0).text, "one\u2028two");
        QCOMPARE(blocks[0].cells.value(3).value(0).text, "one<br>two");
    }

    void onlyWebLinksOpenAndOnlyOnAClick() {
        show("[site](https://example.org/?a=1&amp;b=2) and [local](file:///notes.txt)");
        QCOMPARE(shown(), "site and local (file:///notes.txt)");
        QTest::mouseMove(window_.get(), pointOf("and"));
        QTest::mouseMove(window_.get(), pointOf("site"));
        const auto* hint = body_->findChild<QObject*>("linkAddress");
        QTRY_VERIFY(hint->property("visible").toBool());
        QCOMPARE(hint->property("text"), "https://example.org/?a=1&b=2");
        QVERIFY(opened_.isEmpty());
        for (const char* word : {"site", "local"})
            QTest::mouseClick(window_.get(), Qt::LeftButton, {}, pointOf(word));
        QCOMPARE(opened_, {QUrl("https://example.org/?a=1&b=2")});
    }

    void codeIsCopiedAsTyped() {
        show("```make\nall:\n\techo $a$ <b>\n\nend:\n```\nAfter");
        const QQuickItem* button = named("copyCode").value(0);
        QTest::mouseClick(window_.get(), Qt::LeftButton, {},
                          button->mapToScene(button->boundingRect().center()).toPoint());
        QCOMPARE(QGuiApplication::clipboard()->text(), "all:\n\techo $a$ <b>\n\nend:");
    }

    void copyStaysInAnyViewThatScrolls() {
        show("```\n" + QString("line\n").repeated(100) + "```");
        named("chat")[0]->setProperty("contentY", 600);
        draw();
        QVERIFY(QRectF(0, 0, 700, 40).contains(areaOf(named("copyCode").value(0))));
    }

    void codeIsColouredInTheTheme() {
        for (const QChar letter : QString("```nonesuch\nwhile\n```\n```python\nx = 1 < 2 and 'a'\nreturn\n```\nEnd"))
            extend(letter);
        QTRY_VERIFY_WITH_TIMEOUT(colourOf("return").isValid(), 30'000);
        const QColor light = colourOf("return");
        QCOMPARE(colourOf("and"), light);
        QVERIFY(colourOf("'a'").isValid() && colourOf("'a'") != light);
        QVERIFY(!colourOf("while").isValid());
        select("return");
        window_->setProperty("dark", true);
        QTRY_VERIFY_WITH_TIMEOUT(colourOf("return").lightness() > light.lightness(), 30'000);
        QCOMPARE(copied(), "return");
    }

    void aSelectionHoldsWhileAReplyStreams() {
        show("First\n\nA **bold word");
        select("word");
        for (int token = 0; token < 20; ++token)
            extend(token == 5 ? "**" : token == 10 ? "\n\n" : " more");
        QVERIFY(!shown().contains(u'*'));
        QCOMPARE(copied(), "word");
    }

    void aSelectionRunsAcrossProseAndCode() {
        show(QString("Some *prose*.\n\n```\nsome\n  code\n```\n").repeated(60));
        QMetaObject::invokeMethod(body_, "selectAll");
        QCOMPARE(copied(), QString("Some prose.\nsome\n  code\n").repeated(60).chopped(1));
    }

    void aWideTableScrollsAndBreaksNoWord() {
        const QString word = "Donaudampfschifffahrtsgesellschaft";
        show("Before\n" + ("| " + word + " ").repeated(6) + "|\n" + QString("|-").repeated(6) + "|\n" +
             QString("| some more words than fit on one line of this column ").repeated(5) + "| last |\nAfter");
        draw();
        QQuickItem* table = named("table").value(0);
        QQuickItem* cells = named("tableText").value(0);
        QVERIFY(table && cells);
        QCOMPARE(table->width(), body_->width());
        QVERIFY(cells->width() > 2 * table->width());
        int words = 0;
        for (QTextBlock block = documentOf(cells)->begin(); block.isValid(); block = block.next()) {
            words += int(block.text().count(word));
            for (int line = 1; line < block.layout()->lineCount(); ++line)
                QCOMPARE(block.text()[block.layout()->lineAt(line).textStart() - 1], u' ');
        }
        QCOMPARE(words, 6);
        QVERIFY(pointOf("Before").y() < areaOf(table).top() && areaOf(cells).bottom() < pointOf("After").y() - 8);

        QVERIFY(named("sideScrollBar").value(0)->isVisible());
        turnWheel(table, {-12'000, 0});
        QCOMPARE(areaOf(cells).right(), areaOf(table).right());
    }

    void aWideTableTakesOnlyWhatIsMeantSideways() {
        show(QString("| Donaudampfschifffahrtsgesellschaft ").repeated(6) + "|\n" + QString("|-").repeated(6) + "|");
        draw();
        const QQuickItem* table = named("table").value(0);
        QVERIFY(table);
        const auto scrolled = [&] {
            return QPoint(table->property("contentX").toInt(), named("chat")[0]->property("contentY").toInt());
        };
        turnWheel(table, {0, -100}, Qt::ShiftModifier);
        QCOMPARE(scrolled(), QPoint(60, 0));
        turnWheel(table, {-100, -20});
        QCOMPARE(scrolled(), QPoint(120, 0));
        QTest::mouseClick(window_.get(), Qt::LeftButton, {}, {300, 15});
        QTest::keyClick(window_.get(), Qt::Key_Right);
        QCOMPARE(scrolled(), QPoint(180, 0));
        QCOMPARE(window_->cursor().shape(), Qt::IBeamCursor);
        turnWheel(table, {-5, -20});
        QCOMPARE(scrolled(), QPoint(180, 12));
    }

    void boldChineseIsHeavier() {
        const auto inkOf = [&](const QString& source) {
            show(source);
            const QImage image = draw();
            double ink = 0;
            for (int y = 0; y < 60; ++y) {
                for (int x = 0; x < 200; ++x)
                    ink += std::abs(qGray(image.pixel(x, y)) - qGray(image.pixel(699, 899)));
            }
            return ink;
        };
        QVERIFY(inkOf("**要点：**明天") > 1.1 * inkOf("要点：明天"));
    }

    void aNarrowTableFillsItsRoomAtAnyWidth() {
        show("| a | b |\n|-|-|\n| " + QString("word ").repeated(40) + "| d |\n\nAfter");
        draw();
        const int before = pointOf("After").y();
        body_->setWidth(300);
        draw();
        QCOMPARE(named("tableText").value(0)->width(), 300);
        QVERIFY(!named("sideScrollBar").value(0)->isVisible());
        QVERIFY(pointOf("After").y() > before && pointOf("After").y() > areaOf(named("table").value(0)).bottom());
    }

    void tablesPastAnAllowanceAreText() {
        show(QString("a|b\n-|-\nc|d\n\n").repeated(1000));
        draw();
        QCOMPARE(named("table").size(), 200);
        QCOMPARE(shown().count("a | b\nc | d"), 800);
    }

    void aSelectionTakesATableAsRows() {
        show("Before\n| a | b |\n|-|-:|\n| c | `d|e` |\n\nAfter");
        draw();
        window_->setProperty("dark", !window_->property("dark").toBool());
        draw();
        QMetaObject::invokeMethod(body_, "selectAll");
        QCOMPARE(copied(), "Before\na\tb\nc\td|e\nAfter");
        QVERIFY(QGuiApplication::clipboard()->mimeData()->html().contains("<table"));
        window_->setProperty("dark", false);
    }

    void aSelectionInATableHoldsWhileItStreams() {
        show("| a | b |\n|-|-|\n| c | word");
        draw();
        QQuickItem* cells = named("tableText").value(0);
        const int start = int(documentOf(cells)->toRawText().indexOf("word"));
        QMetaObject::invokeMethod(cells, "select", Q_ARG(int, start), Q_ARG(int, start + 4));
        for (const QChar letter : QString("s and more |\n| e | f |\n\nAfter")) {
            extend(letter);
            draw();
        }
        QMetaObject::invokeMethod(cells, "copy");
        QCOMPARE(QGuiApplication::clipboard()->text(), "word");
    }

    void streamingGivesTheSameDocument() {
        const QStringList lines =
            sample().split(u'\n') +
            QStringList{"",    "",    "",    "===",  "    code", "-", "[the article]", "```markdown",
                        "```", "\\[", "\\]", "a | b"};
        QVERIFY(lines.size() > 40);
        QRandomGenerator random(4);
        for (int round = 0; round < 60; ++round) {
            QStringList shuffled = lines;
            if (round % 6 != 0)
                std::shuffle(shuffled.begin(), shuffled.end(), random);
            const QString text =
                shuffled.join(u'\n') + (round % 5 == 0 ? "\n\n[the article]: https://example.org" : "");
            BlockStream stream(true);
            QTextDocument document;
            DocumentWriter writer(&document, {});
            for (qsizetype at = 0, size = 0; at < text.size(); at += size) {
                size = random.bounded(1, 3 + round);
                writer.write(stream.blocks(), stream.append(text.mid(at, size)));
            }
            QVERIFY2(stream.blocks() == parseMarkdown(text), qPrintable(text));
            QCOMPARE(document.toHtml(), writtenAtOnce(text));
        }
    }

    void onlyTheEndIsDoneAgain() {
        BlockStream stream(true);
        stream.append(sample().repeated(10) + "\nA paragraph\n");
        QCOMPARE(stream.openLength(), 12);

        for (const QString& text :
             {QString("A sentence. ").repeated(2000), "```\n" + QString("code\n").repeated(2000)}) {
            show(text);
            int touched = 0;
            const auto watch = connect(document(), &QTextDocument::contentsChange, this,
                                       [&](int, int removed, int added) { touched += removed + added; });
            extend("more");
            QTRY_VERIFY(shown().endsWith("more"));
            disconnect(watch);
            QVERIFY(touched > 0 && touched < 20);
            QVERIFY(document()->lastBlock().length() < 2100);
        }
    }
};

QTEST_MAIN(ContentTest)
#include "content_test.moc"
