#include "app/desktop/graphics.h"
#include "app/printing/html.h"
#include "app/printing/pdf.h"
#include "tests/support/warnings.h"

#include <QBuffer>
#include <QPdfDocument>
#include <QPdfSelection>
#include <QRegularExpression>
#include <QTest>
#include <QThread>
#include <libxml/HTMLparser.h>
#include <libxml/xpath.h>

using namespace parlor::app;

namespace {

ChatMessage asked(const QString& text, const Attachments& files = {}) {
    return {.role = MessageRole::User, .parts = partsOf(files, {}, text)};
}

ChatMessage answered(const QString& text, const QString& thinking = {}, const Attachments& files = {}) {
    return {.parts = partsOf(files, thinking, text), .details = {.model = "Qwen"}};
}

Conversation chatOf(const QList<ChatMessage>& messages) {
    Conversation chat;
    chat.title = "Title";
    for (ChatMessage message : messages) {
        message.parent = chat.leaf;
        message.id = ++chat.leaf;
        chat.add(message);
    }
    return chat;
}

Attachment redPicture(const QString& name, QSize size) {
    QImage image(size, QImage::Format_RGB32);
    image.fill(Qt::red);
    return Attachment::from(name, PictureFile::of(image, false));
}

/// With a part of each kind, and a reply that is out of view.
Conversation wholeChat() {
    const Attachment excerpt{.name = "cited.txt", .text = "SECRET", .use = Attachment::Use::Excerpt, .lines = "3-9"};
    Conversation chat = chatOf({asked("Question", {redPicture("red.png", {40, 30}), {"notes.txt", "SECRET"}}),
                                answered("Answer", "Pondering", {excerpt})});
    chat.add({.id = 3, .parent = 1, .parts = {TextPart{"SECRET"}}});
    chat.values["systemPrompt"] = "Be brief";
    chat.created = chat.updated = QDateTime({2024, 3, 5}, {12, 0}).toMSecsSinceEpoch();
    return chat;
}

/// The words w0x, w1x and so on, each put into `pattern`.
QString numbered(const QString& pattern, int count, int from = 0) {
    QString text;
    for (int i = from; i < from + count; ++i)
        text += pattern.arg(QString("w%1x").arg(i));
    return text;
}

/// Waiting on a QFuture could run the work on this thread.
QByteArray onAnotherThread(QByteArray (*print)(const Conversation&), const Conversation& chat) {
    QByteArray file;
    const std::unique_ptr<QThread> thread(QThread::create([&] { file = print(chat); }));
    thread->start();
    thread->wait();
    return file;
}

/// A chat's HTML, as libxml2 reads it.
class WebPage {
public:
    explicit WebPage(const Conversation& chat) {
        const QByteArray html = onAnotherThread(toHtml, chat);
        document_.reset(htmlReadMemory(html.constData(), int(html.size()), nullptr, "UTF-8",
                                       HTML_PARSE_NOERROR | HTML_PARSE_NONET));
    }

    /// The text of each node that an XPath finds.
    QStringList operator[](const char* path) const {
        xmlXPathContext* context = xmlXPathNewContext(document_.get());
        xmlXPathObject* found = xmlXPathEval(reinterpret_cast<const xmlChar*>(path), context);
        QStringList texts;
        for (int i = 0; found->nodesetval != nullptr && i < found->nodesetval->nodeNr; ++i) {
            xmlChar* text = xmlNodeGetContent(found->nodesetval->nodeTab[i]);
            texts << QString::fromUtf8(reinterpret_cast<const char*>(text)).trimmed();
            xmlFree(text);
        }
        xmlXPathFreeObject(found);
        xmlXPathFreeContext(context);
        return texts;
    }

private:
    std::unique_ptr<xmlDoc, void (*)(xmlDoc*)> document_{nullptr, xmlFreeDoc};
};

/// A chat's PDF, as PDFium reads it.
struct Paper {
    explicit Paper(const Conversation& chat) : bytes(onAnotherThread(toPdf, chat)) {
        file.open(QIODevice::ReadOnly);
        document.load(&file);
        for (int page = 0; page < document.pageCount(); ++page)
            pages << document.getAllText(page).text().simplified();
    }

    QString text() const { return pages.join(u' '); }

    /// Around the pixels, one to the point, of which `counts` is true.
    QRect boundsOf(int page, bool (*counts)(QColor)) {
        const QImage image = document.render(page, document.pagePointSize(page).toSize());
        QRect bounds;
        for (int y = 0; y < image.height(); ++y) {
            for (int x = 0; x < image.width(); ++x) {
                if (image.pixelColor(x, y).alpha() > 60 && counts(image.pixelColor(x, y)))
                    bounds |= QRect(x, y, 1, 1);
            }
        }
        return bounds;
    }

    QByteArray bytes;
    QBuffer file{&bytes};
    QPdfDocument document{nullptr};
    QStringList pages;
};

bool isRed(QColor colour) {
    return colour.red() > 150 && colour.green() < 90 && colour.blue() < 90;
}

bool isInk(QColor colour) {
    return colour.lightness() < 200;
}

} // namespace

class PrintingTest : public QObject {
    Q_OBJECT

public:
    static void initMain() {
        qputenv("QT_QPA_PLATFORM", "offscreen");
        qputenv("QT_QUICK_BACKEND", "software");
    }

private slots:
    void initTestCase() { setUpGraphics(); }

    void init() {
        parlor::test::failOnAnyWarning();
        QLocale::setDefault(QLocale("en_GB"));
    }

    void thePageHasTheBranchInView() {
        const WebPage page(wholeChat());
        QCOMPARE(page["//title|//header/*"], (QStringList{"Title", "Title", "Tuesday, 5 March 2024"}));
        QCOMPARE(page["//h2"], (QStringList{"System prompt", "You", "Qwen"}));
        QCOMPARE(page["//section//p"],
                 (QStringList{"Be brief", "Attached: notes.txt", "Question", "Source: cited.txt · Passages · Lines 3-9",
                              "Pondering", "Answer"}));
        QCOMPARE(page["//details[not(@open)]//p"], {"Pondering"});
        const QByteArray picture = QByteArray::fromBase64(page["//img/@src"].value(0).section(u',', 1).toLatin1());
        QCOMPARE(QImage::fromData(picture).pixelColor(39, 29), QColor(Qt::red));
    }

    void thePageKeepsMarkdownsStructure() {
        const WebPage page(chatOf({asked("**typed** `a`\n```\n  b\n```"),
                                   answered("## Head\n3. **one**\n   - in\n\n   more\n4. two\n\n> quoted\n\nשלום\n\n"
                                            "So:\n| A | B |\n|-|-:|\n| one<br>two | `one<br>two` |\n\n"
                                            "```python\nreturn 1 < 2\n\nx\n```")}));
        QCOMPARE(page["//section[1]//p"], {"**typed** `a`"});
        QCOMPARE(page["//section[1]//code"], (QStringList{"`a`", "```\n  b\n```"}));
        QCOMPARE(page["//h4"], {"Head"});
        QCOMPARE(page["//ol/li/@value"], (QStringList{"3", "4"}));
        QCOMPARE(page["//ol/li[1]/p"], (QStringList{"one", "more"}));
        QCOMPARE(page["//ol/li[1]/ul/li|//strong|//blockquote"], (QStringList{"one", "in", "quoted"}));
        QCOMPARE(page["//*[@dir='rtl']"], {"שלום"});
        QCOMPARE(page["//th|//td[br]|//td/code"], (QStringList{"A", "B", "onetwo", "one<br>two"}));
        QCOMPARE(page["//figure/pre"], {"return 1 < 2\n\nx"});
        QCOMPARE(page["//pre//*[@class='keyword']"], {"return"});
    }

    void thePageDrawsFormulasAndKeepsTheirSource() {
        const WebPage page(chatOf({answered("$2\\frac{1}{2}$ costs $5 or $9, and $\\nonesuch{x}$")}));
        QCOMPARE(page["//*[@class='source']"], {"$2\\frac{1}{2}$"});
        QVERIFY(page["//section//p"].value(0).endsWith(" costs $5 or $9, and $\\nonesuch{x}$"));
        QCOMPARE(page["//use[substring(@href, 2) = //defs/path[string-length(@d) > 20]/@id]"].size(), 3);
        QCOMPARE(page["//section//path"].size(), 1);
    }

    void textStaysTextAndNothingIsFetched() {
        const QString text = "</title></style>\"'><script>a()</script><img src=x onerror=a()> &lt; %1 %2";
        ChatMessage reply = answered("```<script>\n" + text + "\n```\n$\\text{<script>中}$ [a](javascript:a()) " +
                                         "[b](file:///b) ![c](https://example.org/c.png) [d](mailto:d@example.org) " +
                                         "[e](<https://example.org/\"onclick=\"a()>)",
                                     "<script>");
        reply.details.model = text;
        Conversation chat = chatOf({asked(text, {redPicture(text, {2, 2}), {text, "words"}}), reply});
        chat.title = text;
        chat.values["systemPrompt"] = text;
        const WebPage page(chat);
        QCOMPARE(page["//script|//link|//@*[starts-with(name(), 'on')]|//@src[not(starts-with(., 'data:'))]"], {});
        QCOMPARE(page["//title|//h1|//h2|//p|//bdi[not(parent::h2)]|//img/@alt|//pre"].count(text), 9);
        QCOMPARE(page["//a/@href"], (QStringList{"https://example.org/c.png", "mailto:d@example.org",
                                                 "https://example.org/%22onclick=%22a()"}));
        QVERIFY(
            page["//meta[@http-equiv='Content-Security-Policy']/@content"].value(0).startsWith("default-src 'none'"));
    }

    void thePdfHasTheBranchInView() {
        Paper paper(wholeChat());
        QCOMPARE(paper.document.metaData(QPdfDocument::MetaDataField::Title), "Title");
        QCOMPARE(paper.text(), "Title Tuesday, 5 March 2024 System prompt Be brief You red.png Attached: notes.txt "
                               "Question Qwen Source: cited.txt · Passages · Lines 3-9 Thinking Pondering Answer 1");
        QVERIFY(!paper.boundsOf(0, isRed).isEmpty());
    }

    void thePaperIsTheLocales() {
        QCOMPARE(Paper(chatOf({})).document.pagePointSize(0).toSize(), QSize(595, 842));
        QLocale::setDefault(QLocale("en_US"));
        QCOMPARE(Paper(chatOf({})).document.pagePointSize(0).toSize(), QSize(612, 792));
    }

    void thePdfsTextIsCopiedAsWritten() {
        const QString text = "<name> std::vector<int>, 2*3*4 (A-B) 3x9 12:30 a->b office costs $5 or $9, café 要点";
        QCOMPARE(Paper(chatOf({asked(text), answered(text + "\n\n$x^2$")})).text(),
                 "Title You " + text + " Qwen " + text + " $x^2$ 1");
    }

    void aFormulaIsDrawnWithoutPixels() {
        Paper paper(chatOf({answered("$$\\color{red}\\frac{a}{b}$$")}));
        const QRect formula = paper.boundsOf(0, isRed);
        QVERIFY(formula.height() > 2 * formula.width());
        QCOMPARE_LT(std::abs(formula.center().x() - 595 / 2), 4);
        QVERIFY(!paper.bytes.contains("/Subtype /Image"));
    }

    void anEmojiKeepsItsColour() { QCOMPARE_GT(Paper(chatOf({answered("A 🍎")})).boundsOf(0, isRed).width(), 6); }

    void aScriptThatMayHaveNoFontLeavesTheRest() {
        const QString text = Paper(chatOf({answered("Before हिन्दी ꦗꦮ after")})).text();
        QVERIFY2(text.contains("Before") && text.contains("after"), qPrintable(text));
    }

    void aLinkWithABracketLeavesThePdfWhole() {
        QVERIFY(
            Paper(chatOf({answered("[a](<https://example.org/a)b>)")})).bytes.contains("(https://example.org/a%29b)"));
    }

    void nothingIsLostAtAMarginOrABreak_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<int>("words");
        const auto table = [](const QString& rows) { return "| A | B |\n|-|-|\n" + rows; };
        QTest::newRow("prose") << numbered("%1 and so on ", 1500) << 1500;
        QTest::newRow("one word") << numbered("%1", 300) << 300;
        QTest::newRow("long code") << "```c\n" + numbered("int %1;\n", 200) << 200;
        QTest::newRow("wide code") << "- a\n  ```\n  " + numbered("%1,", 2000) << 2000;
        QTest::newRow("long table") << table(numbered("| %1 | a<br>b |\n", 150)) << 150;
        QTest::newRow("tall row") << table("| " + numbered("%1<br>", 200) + " | " + QString("要点`a`").repeated(900))
                                  << 200;
        QTest::newRow("wide table") << "|A" + QString("|Heading").repeated(40) + "|\n" + QString("|-").repeated(41) +
                                           "|\n|a" + numbered("|%1", 40) + "|"
                                    << 40;
        QTest::newRow("deep list") << QString("> - ").repeated(30) + numbered("%1 ", 100) << 100;
        QTest::newRow("right to left") << numbered("שלום %1 עולם ", 100) << 100;
    }

    void nothingIsLostAtAMarginOrABreak() {
        QFETCH(QString, text);
        QFETCH(int, words);
        Paper paper(chatOf({answered(text)}));
        QString all;
        for (int page = 0; page < paper.pages.size(); ++page) {
            const QString number = QString::number(page + 1);
            QVERIFY(paper.pages[page].endsWith(u' ' + number));
            all += paper.pages[page].chopped(number.size()).remove(u' ');
            QVERIFY(QRect(55, 55, 595 - 110, 842 - 75).contains(paper.boundsOf(page, isInk)));
        }
        for (int word = 0; word < words; ++word)
            QCOMPARE(all.count(numbered("%1", 1, word)), 1);
    }

    void aLongTableRepeatsItsHeader() {
        const Paper paper(chatOf({answered("| Name | Age |\n|-|-|\n" + numbered("| %1 | 1 |\n", 100))}));
        QCOMPARE_GT(paper.pages.size(), 2);
        for (QString page : paper.pages.mid(1))
            QVERIFY2(page.remove(u' ').startsWith("NameAgew"), qPrintable(page));
    }

    void aSpeakerIsNeverLastOnAPage() {
        QList<ChatMessage> messages;
        for (int i = 0; i < 200; ++i)
            messages << answered("## Heading\n" + QString("line\n").repeated(1 + i % 7));
        for (const QString& page : Paper(chatOf(messages)).pages)
            QVERIFY2(page.contains(QRegularExpression(R"(line [\d ]+$)")), qPrintable(page));
    }

    void whatIsTooLargeIsShrunkToThePage_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QSize>("picture");
        const auto matrix = [](const QString& cell, int count) {
            return "$$\\begin{matrix}" + cell.repeated(count) + "\\color{red}\\rule{3em}{3em}\\end{matrix}$$";
        };
        QTest::newRow("wide formula") << matrix("abc&", 40) << QSize();
        QTest::newRow("tall formula") << matrix("a\\\\", 150) << QSize();
        QTest::newRow("wide picture") << "" << QSize(6000, 300);
        QTest::newRow("tall picture") << "" << QSize(300, 6000);
    }

    void whatIsTooLargeIsShrunkToThePage() {
        QFETCH(QString, text);
        QFETCH(QSize, picture);
        Paper paper(chatOf({picture.isValid() ? asked("", {redPicture("a.png", picture)}) : answered(text)}));
        QCOMPARE(paper.pages.size(), 1);
        const QRect red = paper.boundsOf(0, isRed);
        QVERIFY(QRect(55, 55, 595 - 110, 842 - 110).contains(red));
        const QSizeF shape = picture.isValid() ? picture : QSize(1, 1);
        QCOMPARE_LT(std::abs(red.width() / double(red.height()) / (shape.width() / shape.height()) - 1), 0.2);
    }

    void aDamagedPictureAndAFailedReplyAreNamed() {
        ChatMessage reply = answered("Half");
        reply.state = ReplyState::Failed;
        reply.details.error = "No memory.";
        const Conversation chat = chatOf({asked("", {Attachment::from("a.png", PictureFile::stored("junk"))}), reply});
        const QStringList notes{"Attached: a.png · Damaged picture", "Half", "This reply is unfinished. No memory."};
        QCOMPARE(WebPage(chat)["//section//p"], notes);
        for (const QString& note : notes)
            QVERIFY(Paper(chat).text().contains(note));
    }
};

QTEST_MAIN(PrintingTest)
#include "printing_test.moc"
