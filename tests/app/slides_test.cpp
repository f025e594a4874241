#include "tests/app/document_fixture.h"

using namespace parlor::app;
using namespace parlor::test;

namespace {

QByteArray shapeTree(const QByteArray& shapes) {
    return "<sld><cSld><spTree>" + shapes + "</spTree></cSld></sld>";
}

QByteArray pptx(const QByteArray& shapes, Parts others = {}, int slides = 1) {
    others.append({"slide", shapeTree(shapes)});
    return officeOpenXml("ppt",
                         "<p xmlns:r='r'><sldIdLst>" + QByteArray("<sldId id='256' r:id='slide'/>").repeated(slides) +
                             "</sldIdLst></p>",
                         others);
}

QByteArray shape(const QByteArray& paragraphs, const QByteArray& about = {}) {
    return "<sp><nvSpPr>" + about + "</nvSpPr><txBody>" + paragraphs + "</txBody></sp>";
}

QByteArray line(const QByteArray& text, const QByteArray& properties = {}) {
    return "<p>" + properties + "<r><t>" + text + "</t></r></p>";
}

QByteArray frame(const QByteArray& text, const QByteArray& attributes = {}) {
    return "<frame " + attributes + "><text-box><p>" + text + "</p></text-box></frame>";
}

} // namespace

/// PPTX and ODP, by ECMA-376 and OpenDocument 1.3.
class SlidesTest : public QObject {
    Q_OBJECT

private slots:
    void everyWriterAndLocaleGivesTheSameText_data();
    void everyWriterAndLocaleGivesTheSameText() { checkReading(); }
    void whatASlideShowsIsReadOrCounted_data();
    void whatASlideShowsIsReadOrCounted() { checkReading(); }
    void aRefusalNamesItsCause_data();
    void aRefusalNamesItsCause() { checkRefusal(); }

    void slidesAreChosenAsPages() {
        for (const char* name : {"slides/lecture.python-pptx.pptx", "slides/lecture.en-US.odp"}) {
            Attachment lecture = attached(sample(name));
            QCOMPARE(lecture.pageCount, 5);
            lecture.pages = "1";
            QCOMPARE(lecture.promptText(), "<document name=\"a\">\n[Page 1]\n# Wärme 熱\nЛекция 4\n</document>");
            QCOMPARE(lecture.leftOut(), "");
            lecture.pages = "4";
            QCOMPARE(lecture.leftOut(), "Left out: 1 picture, 1 drawing");
        }
    }
};

void SlidesTest::everyWriterAndLocaleGivesTheSameText_data() {
    addReadingColumns();
    const QString laws =
        "# Laws\n- Entropy never decreases\n  - About 10^{23}\n- [Read more](https://example.org/heat)\n"
        "a) Heat\nb) Cool\n[Notes: Ask the room.\nThen pause.]";
    const QStringList slides{
        "# Wärme 熱\nЛекция 4", laws,
        "# Results\n| Boiling | ← | ← |\n|  |  |  |\n| Water | sea | 100,6 |\n| Water | pure | 100 |",
        "# Pictures\n[Picture: A black square]\nIn a group\n[Chart: Crossings]\n|  | July |\n| Trips | 31 |",
        "[Hidden slide]\n# Spare"};
    for (const char* name : {"python-pptx.pptx", "en-US.pptx", "de-DE.pptx", "en-US.odp", "de-DE.odp"})
        addReading(name, sample(QString("slides/lecture.") + name), slides.join(u'\f'), "1 picture, 1 drawing");
}

void SlidesTest::whatASlideShowsIsReadOrCounted_data() {
    addReadingColumns();
    const auto place = [](const QByteArray& type) { return "<nvPr><ph type='" + type + "'/></nvPr>"; };
    const QString twice = "# Top\nText\n[Background: Draft]\n[Footer: Term 2]\f# Top\nText";
    addReading("PowerPoint's master and footer",
               pptx(shape(line("Text")) + shape(line("Term 2"), place("ftr")) + shape(line("7"), place("sldNum")) +
                        shape(line("Top"), place("title")),
                    {{"slideLayout", shapeTree({})},
                     {"slideMaster", shapeTree(shape(line("Draft")) + shape(line("Click to edit"), place("title")))}},
                    2),
               twice);
    const QByteArray page = "<page master-page-name='m' use-footer-name='f'>" + frame("Text") +
                            frame("7", "class='page-number'") + frame("Top", "class='title'") + "</page>";
    addReading("Impress's master and footer",
               openDocument("presentation", "<footer-decl name='f'>Term 2</footer-decl>" + page + page, {},
                            "<master-page name='m'><rect/>" + frame("Draft") + frame("Click", "class='title'") +
                                "</master-page>"),
               twice);

    const QByteArray numbered = "<pPr><buAutoNum type='romanUcPeriod' startAt='4'/></pPr>";
    addReading("numbers go on past a deeper list",
               pptx(shape(line("a", numbered) + line("b", "<pPr lvl='1'><buChar char='•'/></pPr>") +
                          line("c", numbered) + line("d") + line("e", numbered))),
               "IV. a\n  - b\nV. c\nd\nIV. e");
    addReading("a formula, and not its picture",
               pptx("<AlternateContent><Choice>" +
                    shape("<p><m><oMath><f><num><r><t>1</t></r></num><den><r><t>2</t></r></den></f></oMath></m></p>") +
                    "</Choice><Fallback><pic/></Fallback></AlternateContent>"),
               "$\\frac{1}{2}$");
    addReading("struck out",
               pptx(shape("<p><r><rPr strike='sngStrike'/><t>9</t></r><r><rPr strike='noStrike'/>"
                          "<t> 7</t></r></p>")),
               "~~9~~ 7");
    addReading("a hidden shape and a film",
               pptx(shape(line("Seen")) + shape(line("Unseen"), "<cNvPr hidden='1'/>") +
                    "<pic><nvPicPr><nvPr><videoFile/></nvPr></nvPicPr></pic>"),
               "Seen\n[Embedded object]", "1 embedded object, 1 piece of hidden text");
    addReading("PowerPoint's comments",
               pptx(shape(line("Text")),
                    {{"authors", "<a><author id='1' name='Ann'/></a>"},
                     {"comments", "<c><cm authorId='1'><replyLst><reply><txBody>" + line("Yes") +
                                      "</txBody></reply></replyLst><txBody>" + line("Sure?") + "</txBody></cm></c>"}}),
               "Text\n[Comment by Ann: Sure?]\n[Comment: Yes]");
    addReading("Impress's comments",
               openDocument("presentation", "<page><annotation><creator>Ann</creator><p>Sure?</p></annotation>" +
                                                frame("Text") + "</page>"),
               "Text\n[Comment by Ann: Sure?]");
}

void SlidesTest::aRefusalNamesItsCause_data() {
    addRefusalColumns();
    addRefusal("only pictures", pptx("<pic/>", {}, 2), "Left out: 2 pictures");
    addRefusal("no slides", pptx({}, {}, 0), "no text");
    addRefusal("too many in PowerPoint", pptx(shape(line("a")), {}, 10'001), "slides");
    addRefusal("too many in Impress", openDocument("presentation", QByteArray("<page/>").repeated(10'001)), "slides");
    addRefusal("too long", pptx(shape(line(QByteArray(1'000'000, 'a'))), {}, 9), "characters");
}

QTEST_GUILESS_MAIN(SlidesTest)
#include "slides_test.moc"
