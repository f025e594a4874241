#include "tests/app/document_fixture.h"

using namespace parlor::app;
using namespace parlor::test;

namespace {

QByteArray run(const QByteArray& text, const QByteArray& properties = {}) {
    return "<r><rPr>" + properties + "</rPr><t>" + text + "</t></r>";
}

QByteArray p(const QByteArray& inside) {
    return "<p>" + inside + "</p>";
}

QByteArray cell(const QByteArray& text, const QByteArray& properties = {}) {
    return "<tc><tcPr>" + properties + "</tcPr>" + p(run(text)) + "</tc>";
}

QByteArray field(const QByteArray& instruction, const QByteArray& result = {}, const QByteArray& form = {}) {
    return "<r><fldChar fldCharType='begin'><ffData>" + form + "</ffData></fldChar></r><r><instrText>" + instruction +
           "</instrText></r><r><fldChar fldCharType='separate'/></r>" + result + "<r><fldChar fldCharType='end'/></r>";
}

QByteArray drawing(const QByteArray& inside) {
    return p("<r><drawing>" + inside + "</drawing></r>");
}

QByteArray odt(const QByteArray& body, const QByteArray& styles = {}) {
    return openDocument("text", body, styles);
}

} // namespace

/// Word's and LibreOffice's files, by ECMA-376 and OpenDocument 1.3.
class OfficeTest : public QObject {
    Q_OBJECT

private slots:
    void whatLibreOfficeSavedKeepsItsMeaning_data();
    void whatLibreOfficeSavedKeepsItsMeaning() { checkReading(); }
    void formulasBecomeLatex_data();
    void formulasBecomeLatex() { checkReading(); }
    void theLookOfTextKeepsItsMeaning_data();
    void theLookOfTextKeepsItsMeaning() { checkReading(); }
    void formsAndFieldsShowTheirAnswers_data();
    void formsAndFieldsShowTheirAnswers() { checkReading(); }
    void structureIsKept_data();
    void structureIsKept() { checkReading(); }
    void graphicsGiveTheirTextOrAreCounted_data();
    void graphicsGiveTheirTextOrAreCounted() { checkReading(); }
};

// The cases stand outside the class, because moc cannot read their raw strings.

void OfficeTest::whatLibreOfficeSavedKeepsItsMeaning_data() {
    addReadingColumns();
    const QString report = "# Harbour report\nThe ferry leaves on Friday.[^1]\nFare\t5 € &   <tax>\n"
                           "Привет 東京 مرحبا 🎄\n[Comment: A comment]\n1. Board\n  a) Cars\n  b) Bicycles\n2. Sail\n"
                           "See [the timetable](https://example.org/).[^2]\nIV. Refunds\n  IV.1 In full\n"
                           "- Dogs travel free\n| Port |  | Berths<br>in use |\n| North \\| South | ← | 12 |\n"
                           "In a box\n\n[^1]: Weather permitting.\n[^2]: It changes in May.";
    addReading("report.docx", sample("report.docx"), report, "1 tracked deletion");
    addReading("report.odt", sample("report.odt"), report, "1 tracked deletion");
    const QString features = R"([Header: Harbour office]
It holds 10^{6} litres of H_{2}O.
The fare is ~~9 euros~~ 7 euros.
It leaves at noon daily.
[Comment by Clerk on "at noon": Or later?]
See [the tides](https://example.org/tides) first.
From 東京(とうきょう) by sea.
01. Board
| North | May | 12 |
| North | June | 15 |
Our flag: [Picture: A black square]
Solve $\frac{x+1}{2}=\sqrt[3]{27}$ now.
Then $\sum_{i=1}^{n} i^{2}\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}$ too.
[Chart: Crossings]
|  | July | August |
| Ferries | 31 | 42 |
[Footer: Not for sale])";
    addReading("features.docx", sample("features.docx"), features, "1 picture, 1 piece of hidden text");
    addReading("features.odt", sample("features.odt"), QString(features).replace("} i^", "}i^"),
               "1 picture, 1 piece of hidden text");
}

void OfficeTest::formulasBecomeLatex_data() {
    addReadingColumns();
    addReading("equations.docx", sample("equations.docx"), R"(integral from 0 to 1 of x dx: $\int_{0}^{1} x dx$
sum i=1 to n of i: $\sum_{i=1}^{n} i$
2 times bracket x+1: $2\left(x+1\right)$
abs of -3: $\left|-3\right|$
matrix 1 2; 3 4: $\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}$
cube root of 27: $\sqrt[3]{27}$)");
    // A text in square brackets is a run.
    const auto word = [](const char* row, QByteArray formula, const QString& latex) {
        formula.replace("[", "<r><t>").replace("]", "</t></r>");
        addReading(row, docx(p("<oMath>" + formula + "</oMath>")), u'$' + latex + u'$');
    };
    word("symbols", "[2πr≤5%{𝑥}]", R"(2\pi r\leq 5\%\{x\})");
    word("a mixed number", "[2]<f><num>[1]</num><den>[2]</den></f>", R"(2\frac{1}{2})");
    word("a binomial", "<d><e><f><fPr><type val='noBar'/></fPr><num>[n]</num><den>[k]</den></f></e></d>",
         R"(\left({n \atop k}\right))");
    word("scripts before", "<sPre><sub>[6]</sub><sup>[14]</sup><e>[C]</e></sPre>", "{}_{6}^{14}C");
    word("a power of a power", "<sSup><e><sSup><e>[a]</e><sup>[b]</sup></sSup></e><sup>[c]</sup></sSup>",
         "{a^{b}}^{c}");
    word("a hidden degree", "<rad><radPr><degHide/></radPr><deg>[2]</deg><e>[x]</e></rad>", R"(\sqrt{x})");
    word("a limit", "<func><fName><limLow><e>[lim]</e><lim>[n→∞]</lim></limLow></fName><e>[a]</e></func>",
         R"(\lim_{n\to\infty}{a})");
    word("accents",
         "<acc><e>[x]</e></acc><acc><accPr><chr val='\u20D7'/></accPr><e>[v]</e></acc>"
         "<bar><barPr><pos val='top'/></barPr><e>[AB]</e></bar>",
         R"(\hat{x}\vec{v}\overline{AB})");
    word("a brace", "<limLow><e><groupChr><e>[a+b]</e></groupChr></e><lim>[n]</lim></limLow>",
         R"(\underbrace{a+b}_{n})");
    word("cases",
         "<d><dPr><begChr val='{'/><endChr "
         "val=''/></dPr><e><eqArr><e>[1&amp;x>0]</e><e>[0&amp;x=0]</e></eqArr></e></d>",
         R"(\begin{cases} 1&x>0 \\ 0&x=0 \end{cases})");
    word("separators", "<d><dPr><sepChr val=','/></dPr><e>[1]</e><e>[2]</e></d>", R"(\left(1, 2\right))");
    word("alphabets and words",
         "<r><rPr><scr val='double-struck'/></rPr><t>R</t></r><r><rPr><nor/></rPr><t> 5% off</t></r>",
         R"(\mathbb{R}\text{ 5\% off})");
    word("a box and a deletion", "<borderBox><e>[7]<del>[8]</del></e></borderBox>", R"(\boxed{7})");
    addReading("displayed", docx(p(run("So") + "<oMathPara><oMath><r><t>x=1</t></r></oMath></oMathPara>")),
               "So\n$$x=1$$");

    const auto open = [](const char* row, const QByteArray& formula, const QString& latex) {
        addReading(row, odt(p("<frame><object><math>" + formula + "</math></object></frame>")), u'$' + latex + u'$');
    };
    open("MathML's fence", "<mn>2</mn><mfenced close='['><mi>a</mi><mi>b</mi></mfenced>", R"(2\left(a,b\right[)");
    open("MathML's function", "<msup><mi>sin</mi><mn>2</mn></msup><mo>&#x2061;</mo><mi>θ</mi>", R"(\sin^{2}\theta)");
    open("MathML's accent", "<mover><mi>x</mi><mo>^</mo></mover><msqrt><mi>a</mi><mi>b</mi></msqrt>",
         R"(\hat{x}\sqrt{ab})");
    open("MathML's scripts", "<mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts>",
         "{}_{6}^{14}C");
}

void OfficeTest::theLookOfTextKeepsItsMeaning_data() {
    addReadingColumns();
    addReading("homework.docx", sample("homework.docx"), R"([Header: PHYS 201 - due 14 March]
# Problem set 3
Solve the equation $\frac{x+1}{2}=3^{2}+\sqrt{16}$ for x.
Light travels at 3 x 10^{8} m/s.
[Comment by Prof on "m/s.": Supervisor: cite a source here.])");
    const QByteArray raised = "<vertAlign val='superscript'/>";
    addReading("split runs", docx(p(run("10") + run("-", raised) + run("12 ", raised) + run("m"))), "10^{-12} m");
    addReading("shifted",
               docx(p(run("x") + run("2", "<position val='8'/>") + run("i", "<position val='-6'/>") +
                      run("y", "<position val='1'/>"))),
               "x^{2}_{i}y");
    const Parts styles{{"styles", "<styles><style styleId='B'><basedOn val='A'/></style><style styleId='A'><rPr>" +
                                      raised +
                                      "</rPr></style><style styleId='Gone'><rPr><vanish/></rPr></style></styles>"}};
    addReading(
        "through styles",
        docx(p(run("10") + run("8", "<rStyle val='B'/>") + run("!", "<rStyle val='B'/><vertAlign val='baseline'/>")) +
                 p("<pPr><pStyle val='Gone'/></pPr>" + run("secret")),
             styles),
        "10^{8}!", "1 piece of hidden text");
    addReading("struck and marked",
               docx(p(run("10", "<dstrike/>") + run("3", "<strike/>" + raised) + run(" or ", "<strike val='0'/>") +
                      run("this", "<highlight val='yellow'/>"))),
               "~~10^{3}~~ or ==this==");
    addReading("symbol fonts",
               docx(p(run("5 ") + run("m", "<rFonts ascii='Symbol'/>") + run("g") +
                      "<r><sym font='Symbol' char='F0B3'/><sym font='Wingdings' char='F0FE'/><sym font='Webdings' "
                      "char='F021'/></r>")),
               "5 μg≥☑\uFFFD", "1 unreadable character");
    addReading("small and a little lower",
               docx(p(run("H") + run("2", "<position val='-2'/><sz val='19'/>") + run("O", "<position val='-2'/>")),
                    {{"styles", "<styles><docDefaults><sz val='24'/></docDefaults></styles>"}}),
               "H_{2}O");
    const QByteArray white = "<color val='FFFFFF'/>";
    const QByteArray navy = "<shd val='clear' fill='000080'/>";
    addReading("in the colour of its ground",
               docx(p(run("Tea") + run("white", white) + run("black", "<highlight val='black'/>") +
                      run("navy", "<color val='000080'/>" + navy))),
               "Tea", "3 pieces of hidden text");
    addReading("white on a colour",
               docx(p(run("A", white + navy)) + p("<pPr>" + navy + "</pPr>" + run("B", white)) + "<tbl><tr><tc><tcPr>" +
                        navy + "</tcPr>" + p(run("C", white)) + "</tc></tr></tbl>" +
                        "<tbl><tblPr><tblStyle val='T'/></tblPr><tr><tc>" + p(run("D", white)) + "</tc></tr></tbl>",
                    {{"styles", "<styles><style type='table' styleId='T'><tblStylePr>" + navy +
                                    "</tblStylePr></style></styles>"}}),
               "A\nB\n| C |\n| D |");
    addReading("white before a picture",
               docx(drawing("<anchor behindDoc=\"1\"><pic><blip/></pic></anchor>") + p(run("Tea", white))),
               "[Picture]\nTea", "1 picture");
    addReading("white in an ODT",
               odt("<p style-name='W'>A</p><table><table-row><table-cell style-name='N'><p "
                   "style-name='W'>B</p></table-cell></table-row></table>",
                   "<style family='paragraph' name='W'><text-properties color='#FFFFFF'/></style>"
                   "<style family='table-cell' name='N'><table-cell-properties background-color='#000080'/></style>"),
               "| B |", "1 piece of hidden text");
    addReading("a drop cap",
               docx(p("<pPr><framePr dropCap='drop'/></pPr>" + run("O", "<position val='-9'/>")) + p(run("nce"))),
               "Once");
    addReading("tracked changes",
               docx(p("<pPr><rPr><del/></rPr></pPr>" + run("One ") + "<moveFrom>" + run("moved") + "</moveFrom>") +
                    p("<del><r><delText>old</delText></r></del><ins>" + run("line") + "</ins>")),
               "One line", "1 tracked deletion");
    addReading(
        "hidden in an ODT",
        odt(p("A<hidden-text is-hidden='true'>B</hidden-text>") + "<section display='none'>" + p("C") + "</section>"),
        "A", "2 pieces of hidden text");
}

void OfficeTest::formsAndFieldsShowTheirAnswers_data() {
    addReadingColumns();
    addReading("check boxes",
               docx(p(field("FORMCHECKBOX", {}, "<checkBox><default val='0'/><checked/></checkBox>") + run(" Car ") +
                      field("FORMCHECKBOX", {}, "<checkBox><default val='0'/></checkBox>") + run(" Van"))),
               "☒ Car ☐ Van");
    addReading("a list",
               docx(p(field("FORMDROPDOWN", {},
                            "<ddList><result val='1'/><listEntry val='May'/><listEntry val='June'/></ddList>"))),
               "June");
    addReading("a prompt",
               docx(p(run("Name: ") + "<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>" + run("Type here") +
                      "</sdtContent></sdt>")),
               "Name: [Not filled in: Type here]");
    addReading("nested fields",
               docx(p("<r><fldChar fldCharType='begin'/></r>" + field("PAGE", run("3")) +
                      "<r><fldChar fldCharType='separate'/></r>" + run("odd") + "<r><fldChar fldCharType='end'/></r>")),
               "odd");
    addReading("a field without an end", docx(p("<r><fldChar fldCharType='begin'/></r>") + p(run("Tea"))), "Tea");
    addReading("drawn fields", docx(p(field(R"(SYMBOL 112 \f "Symbol")") + field(R"(EQ \f(1,2))"))),
               R"(π$\frac{1}{2}$)");
    addReading("links",
               docx(p(field(R"(HYPERLINK "https://example.org/b")", run("Here")) +
                      field(R"(HYPERLINK \l "top")", run(" up ")) + "<hyperlink id='web'>" + run("example.org/a") +
                      "</hyperlink>")),
               "[Here](https://example.org/b) up example.org/a");
    addReading("an ODT's controls",
               odt("<forms><form><checkbox id='a' current-state='checked' label='Car'/><text id='b' value='?' "
                   "current-value='Heron'/>"
                   "</form></forms>" +
                   p("<control control='a'/> <control control='b'/>")),
               "☒ Car Heron");
}

void OfficeTest::structureIsKept_data() {
    addReadingColumns();
    addReading("merged cells",
               docx("<tbl><tr>" + cell("A", "<vMerge val='restart'/>") + cell("B", "<gridSpan val='2'/>") +
                    "</tr><tr><trPr><del/></trPr>" + cell("gone") + "</tr><tr>" + cell("", "<vMerge/>") +
                    "<sdt><sdtContent>" + cell("1") + "</sdtContent></sdt>" + cell("2") + "</tr></tbl>"),
               "| A | B | ← |\n| A | 1 | 2 |");
    addReading("a table in a table",
               docx("<tbl><tr><tc><tbl><tr>" + cell("1") + "</tr><tr>" + cell("2") + "</tr></tbl></tc>" + cell("3") +
                    "</tr></tbl>"),
               R"(| \| 1 \|<br>\| 2 \| | 3 |)");
    addReading("only the headers that are shown",
               docx(p(run("Tea")) + "<sectPr><headerReference type='first' id='h1'/><headerReference type='even' "
                                    "id='h2'/><titlePg/></sectPr>",
                    {{"h1", "<hdr>" + p(run("Cover")) + "</hdr>"}, {"h2", "<hdr>" + p(run("Unused")) + "</hdr>"}}),
               "[Header: Cover]\nTea");
    const auto numbered = [](const char* format, const QString& twelve) {
        const QByteArray numbering =
            QByteArray("<n><abstractNum abstractNumId='0'><lvl ilvl='0'><start val='12'/><numFmt val='") + format +
            "'/><lvlText val='%1.'/></lvl></abstractNum><num numId='1'><abstractNumId val='0'/></num></n>";
        addReading(format,
                   docx(p("<pPr><numPr><numId val='1'/></numPr></pPr>" + run("Tea")), {{"numbering", numbering}}),
                   twelve + ". Tea");
    };
    numbered("lowerRoman", "xii");
    numbered("ordinal", "12th");
    numbered("ordinalText", "Twelfth");
    numbered("chineseCounting", "十二");
    numbered("decimalEnclosedCircle", "⑫");
    numbered("russianLower", "м");
    addReading(
        "a list that goes on",
        odt("<list id='a' style-name='L'><list-item><p>A</p></list-item></list><list "
            "style-name='L'><list-item><p>B</p></list-item>"
            "<list-item><p>C</p></list-item></list><list continue-list='a' "
            "style-name='L'><list-item><p>D</p></list-item></list>",
            "<list-style name='L'><list-level-style-number level='1' num-format='1' num-suffix='.'/></list-style>"),
        "1. A\n1. B\n2. C\n2. D");
}

void OfficeTest::graphicsGiveTheirTextOrAreCounted_data() {
    addReadingColumns();
    const QByteArray tea = p(run("Tea"));
    addReading(
        "pictures",
        docx(tea + drawing("<docPr descr='A pot'/><blip/>") + p("<r><pict><shape><imagedata/></shape></pict></r>")),
        "Tea\n[Picture: A pot]\n[Picture]", "2 pictures");
    addReading("objects",
               docx(tea + p("<r><object><shape><imagedata/></shape><OLEObject ProgID='Equation.3'/></object></r>") +
                    "<altChunk id='x'/>"),
               "Tea\n[Embedded object]", "1 embedded object, 1 formula");
    addReading("a shape and a chart without values", docx(tea + drawing("<wsp/>") + drawing("<chart id='x'/>")), "Tea",
               "1 drawing, 1 chart");
    addReading("a watermark", docx(tea + p("<r><pict><shape><textpath string='DRAFT'/></shape></pict></r>")),
               "Tea\nDRAFT");
    addReading("dates and percentages", docx(drawing("<chart id='c'/>"), {{"c", R"(<chartSpace><chart><ser>
            <cat><formatCode>m/d/yyyy</formatCode><pt idx="0"><v>45658</v></pt></cat>
            <val><formatCode>0%</formatCode><pt idx="0"><v>0.07</v></pt></val></ser></chart></chartSpace>)"}}),
               "[Chart]\n|  | 2025-01-01 |\n|  | 7% |");
    const auto point = [](const QByteArray& id) { return "<pt modelId='" + id + "'><t>" + p(run(id)) + "</t></pt>"; };
    addReading(
        "SmartArt",
        docx(drawing("<relIds dm='d'/>"),
             {{"d",
               "<m><ptLst><pt modelId='0' type='doc'/>" + point("Cook") + point("Mate") + point("Captain") +
                   "</ptLst><cxnLst><cxn srcId='0' destId='Captain'/><cxn srcId='Captain' destId='Cook' srcOrd='1'/>"
                   "<cxn srcId='Captain' destId='Mate' srcOrd='0'/></cxnLst></m>"}}),
        "[Diagram]\n- Captain\n  - Mate\n  - Cook");
    addReading("an ODT's object", odt(p("Tea <frame><object-ole href='x'/><image/></frame><line/>")),
               "Tea [Embedded object]", "1 drawing, 1 embedded object");
}

QTEST_GUILESS_MAIN(OfficeTest)
#include "office_test.moc"
