#include "tests/app/document_fixture.h"

using namespace parlor::app;
using namespace parlor::test;

namespace {

QByteArray page(const QByteArray& html) {
    return "<!DOCTYPE html>" + html;
}

/// Its spine is the part "a" and then "b".
QByteArray book(Parts parts) {
    parts.emplaceBack("META-INF/container.xml", "<container><rootfile full-path='book.opf'/></container>");
    parts.emplaceBack("book.opf", "<package><manifest><item id='a' href='a'/><item id='b' href='b'/></manifest>"
                                  "<spine><itemref idref='a'/><itemref idref='b'/></spine></package>");
    return zipped(parts);
}

std::pair<QByteArray, QByteArray> encrypted(const QByteArray& part) {
    return {"META-INF/encryption.xml", "<encryption><CipherReference URI='" + part + "'/></encryption>"};
}

} // namespace

/// Saved pages and books, by the HTML standard's section on rendering, and by EPUB 3.
class WebTest : public QObject {
    Q_OBJECT

private slots:
    void everyWriterAndEncodingGivesTheSameText_data();
    void everyWriterAndEncodingGivesTheSameText() { checkReading(); }
    void whatABrowserShowsIsReadOrCounted_data();
    void whatABrowserShowsIsReadOrCounted() { checkReading(); }
    void aRefusalNamesItsCause_data();
    void aRefusalNamesItsCause() { checkRefusal(); }

    void theNameTellsAPageFromItsSource() {
        const QTemporaryDir folder;
        const auto read = [&](const QString& name, const QByteArray& bytes) {
            return readAttachment(saved(folder.filePath(name), bytes)).text;
        };
        QCOMPARE(read("a.HTM", "<b>Tea</b>"), "Tea");
        QCOMPARE(read("a.xls", "<table><tr><td>1<td>2</table>"), "| 1 | 2 |");
        for (const char* name : {"a.txt", "a.php", "a.md"})
            QCOMPARE(read(name, "<html><b>Tea</b>"), "<html><b>Tea</b>");
    }
};

// The cases stand outside the class, because moc cannot read their raw strings.

void WebTest::everyWriterAndEncodingGivesTheSameText_data() {
    addReadingColumns();
    const QString first =
        "# Tides\nThe Moon & the Sun move 10^{6} m^{3} of H_{2}O,\nat ~~noon~~ dawn.\nCafé, Прилив, 潮.";
    const QString second =
        "# Times\n| Spring | ← | ← |\n|  |  |  |\n| North | May | 1,5 |\n| North | June | 2 |\n1. Board\n2. Sail";
    const auto add = [](const char* name, const QString& text, const QString& leftOut = {}) {
        addReading(name, sample(QString("pages/tides.") + name), text, leftOut);
    };
    for (const char* name : {"utf-8.html", "windows-1251.html", "shift_jis.html", "en-US.html", "de-DE.html"})
        add(name, first + u'\n' + second);
    add("email.mhtml", first + u'\n' + second, "1 piece of hidden text");
    const QString chapters = first + "\n\n" + second;
    add("ebooklib.epub", "[Title: The sea]\n[Author: A. Clerk]\n\n" + chapters);
    // LibreOffice writes a book's headings and items as plain paragraphs.
    for (const char* name : {"en-US.epub", "de-DE.epub"})
        add(name, "[Title: Unknown Title]\n[Author: Unknown Author]\n\n" +
                      QString(chapters).remove("# ").remove("1. ").remove("2. "));
}

void WebTest::whatABrowserShowsIsReadOrCounted_data() {
    addReadingColumns();
    const auto add = [](const char* row, const QByteArray& html, const QString& text, const QString& leftOut = {}) {
        addReading(row, page(html), text, leftOut);
    };
    add("code", "<title>Tab</title><style>p{color:red}</style><script>if (a<b) w('</p>')</script><!-- c --><p>1 < 2",
        "[Title: Tab]\n1 < 2", "1 script");
    add("white space", "<p> a\n <b>b</b> <i>c</i>d <br> e&nbsp;f&shy;g<wbr>h</p><p> </p><div>i</div>j",
        "a b cd\ne fgh\ni\nj");
    add("after the end", "<html><body>a</body></html><p>b", "a\nb");
    add("a declared encoding", "<meta charset=ISO-8859-7><p>\xE1", "α");
    add("Windows' quotes", "<meta charset=iso-8859-1><p>\x93it&#146;s\x94", "“it’s”");
    add("lists", "<ol start=3 type=a><li>x<ul><li><p>y<p>z</ul><li value=9>w</ol><ol reversed><li>b<li>a</ol>",
        "c. x\n  - y\n    z\ni. w\n2. b\n1. a");
    add("quotes and code", "<blockquote><p>a<pre>if x:\n  y</pre></blockquote><q>b</q>",
        "> a\n> ```\n> if x:\n>   y\n> ```\n“b”");
    add("a table", "<table><caption>C</caption><tr><td>a<td rowspan=3>b<tr><td>c<br>d<tr hidden><td>x<tr></table>",
        "C\n| a | b |\n| c<br>d | b |", "1 piece of hidden text");
    add("a table for layout", "<table><tr><td><h2>Menu</h2><td><table><tr><td>a<td>b</table></table>",
        "## Menu\n| a | b |");
    add("a form",
        "<p>Name <input value=Ann> <input type=checkbox checked>Dog <select><option>S<option selected>M</select>"
        "<input type=password value=x><input type=hidden value=y><input placeholder=Town>",
        "Name Ann ☒ Dog M [Not filled in: Town]");
    add("pictures", "<p>a <img alt='A ferry'><img alt=''> <svg><title>Map</title></svg> <iframe></iframe>",
        "a [Picture: A ferry] [Drawing: Map] [Embedded object]", "1 picture, 1 drawing, 1 embedded object");
    add("typeset maths",
        "<p>So <span><span style='display:none'><math><msup> <mi>x</mi> <mn>2</mn></msup></math></span>"
        "<span aria-hidden=true>x2</span></span>.",
        "So $x^{2}$.");
    add("a reading", "<ruby>東京<rp>(</rp><rt>とうきょう</rt><rp>)</rp></ruby>", "東京(とうきょう)");
    add("hidden",
        "<style>/* } */ .a, #b { display: none !important }</style><p class='x a'>1<p id=b>2<p hidden>3"
        "<p style='visibility:hidden'>4<p>Seen",
        "Seen", "4 pieces of hidden text");
    add("hidden only sometimes",
        "<style>body, .tab { display: none } .tab.open { display: block } @media print { .a { display: none } }</style>"
        "<body><p class='tab open'>1<p class=a>2",
        "1\n2");
    add("shown by a later or a closer rule",
        "<style>.x { display: none } .y { display: block } p { display: none } .a p { display: block }</style>"
        "<div class='y x'>1</div><div class=a><p>2<p class=x>3</div>",
        "1\n2", "1 piece of hidden text");
    add("looks by class",
        "<style>.old { text-decoration: line-through } span.up { vertical-align: super } .row { display: flex }</style>"
        "<p class=row><span class=old>9</span><span>10<span class=up>3</span></span>",
        "~~9~~ 10^{3}");
    addReading("a book's empty elements",
               book({{"a", "<html><title/><script src='s'/><p>One<a id='x'/></p></html>"},
                     {"b", "<p>Two</p>"},
                     encrypted("font.otf")}),
               "One\n\nTwo", "1 script");
    addReading("a missing chapter", book({{"b", "<p>Two</p>"}}), "Two", "1 damaged part");
}

void WebTest::aRefusalNamesItsCause_data() {
    addRefusalColumns();
    addRefusal("drawn by scripts", page("<title>App</title><noscript>Allow them</noscript><script>draw()</script>"),
               "print it as PDF");
    addRefusal("deep", page(QByteArray("<div>").repeated(200'000)), "nested");
    addRefusal("many elements", page(QByteArray("<br>").repeated(2'000'001)), "elements, attributes and texts");
    QByteArray attributes;
    for (int i = 0; i < 200'000; ++i)
        attributes += " a" + QByteArray::number(i);
    addRefusal("many attributes", page("<p" + attributes + ">a"), "an element with more than");
    addRefusal("wide cells", page("<table><tr>" + QByteArray("<td colspan=1000>").repeated(10'000)), "characters");
    addRefusal("a single file cut short", sample("pages/tides.email.mhtml").left(500), "incomplete");
    addRefusal("DRM", book({{"a", "\x01\x02"}, encrypted("a")}), "DRM");
}

QTEST_GUILESS_MAIN(WebTest)
#include "web_test.moc"
