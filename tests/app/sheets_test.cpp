#include "tests/app/document_fixture.h"

using namespace parlor::app;
using namespace parlor::test;

namespace {

/// One sheet, called S.
QByteArray xlsx(const QByteArray& rows, const QByteArray& afterRows = {}, Parts others = {},
                const QByteArray& settings = {}) {
    others.append({"sheet", "<worksheet><sheetData>" + rows + "</sheetData>" + afterRows + "</worksheet>"});
    return officeOpenXml(
        "xl", "<workbook xmlns:r='r'>" + settings + "<sheets><sheet name='S' r:id='sheet'/></sheets></workbook>",
        others);
}

QByteArray ods(const QByteArray& rows, const QByteArray& styles = {}) {
    return openDocument("spreadsheet", "<table name='S'>" + rows + "</table>", styles);
}

QByteArray odsRow(const QByteArray& cells, const QByteArray& attributes = {}) {
    return "<table-row " + attributes + '>' + cells + "</table-row>";
}

QByteArray odsCell(const QByteArray& shown, const QByteArray& attributes = {}) {
    return "<table-cell " + attributes + "><p>" + shown + "</p></table-cell>";
}

void addSheet(const char* row, const QByteArray& file, const QString& rows, const QString& leftOut = {}) {
    addReading(row, file, "[Sheet: S]\n" + rows, leftOut);
}

} // namespace

/// XLSX and ODS, by ECMA-376 and OpenDocument 1.3.
class SheetsTest : public QObject {
    Q_OBJECT

private slots:
    void everyWriterAndLocaleGivesTheSameText_data();
    void everyWriterAndLocaleGivesTheSameText() { checkReading(); }
    void cellsReadAsLibreOfficeShowsThem_data();
    void cellsReadAsLibreOfficeShowsThem() { checkReading(); }
    void excelsOwnWaysAreUnderstood_data();
    void excelsOwnWaysAreUnderstood() { checkReading(); }
    void openDocumentsOwnWaysAreUnderstood_data();
    void openDocumentsOwnWaysAreUnderstood() { checkReading(); }
    void aRefusalNamesItsCause_data();
    void aRefusalNamesItsCause() { checkRefusal(); }
};

// The cases stand outside the class, because moc cannot read their raw strings.

void SheetsTest::everyWriterAndLocaleGivesTheSameText_data() {
    addReadingColumns();
    const QString marks = R"([Sheet: Marks]
| Marks, spring term | ← | ← | ← | ← | ← |

| Class | Name | Sat on | Share | Fee | Passed |
| 7a | Zoë | 05.03.2024 | 71.5% | 1,234.50 € | TRUE |
| 7a | Иван \| 東京 | 01.12.2024 | 50.0% | 20.00 € | FALSE |

| Total |  |  |  | 1,254.50 € |

[Sheet: Été 2]
| ~~Closed~~ |)";
    for (const char* name : {"marks.xlsxwriter.xlsx", "marks.odfpy.ods", "marks.en-US.xlsx", "marks.de-DE.xlsx",
                             "marks.ru-RU.xlsx", "marks.en-US.ods", "marks.de-DE.ods", "marks.ru-RU.ods"})
        addReading(name, sample(QString("sheets/") + name), marks);
    addReading("marks.openpyxl.xlsx", sample("sheets/marks.openpyxl.xlsx"),
               QString(marks).replace("1,254.50 €", "[Not calculated: =SUM(F5:F6)]"),
               "the result of 1 uncalculated formula");

    const QString features = R"([Sheet: Ferries]
| Month | Trips |
| July | 31 |
[Comment on "31": Or more?]
| August | 42 |
| 10^{6} litres | two<br>lines |
| [Tides](https://example.org/tides) | #DIV/0! |
In a box
[Chart: Crossings]
|  | July | August |
| Trips | 31 | 42 |)";
    for (const char* name : {"features.xlsxwriter.xlsx", "features.en-US.xlsx", "features.en-US.ods"})
        addReading(name, sample(QString("sheets/") + name), features, "1 hidden row, 1 hidden column, 1 hidden sheet");
}

void SheetsTest::cellsReadAsLibreOfficeShowsThem_data() {
    addReadingColumns();
    const auto add = [](const char* name, const QString& shownFrom) {
        QString text = "[Sheet: Formats]";
        for (const QString& line : QString(sample("sheets/" + shownFrom + ".csv")).split(u'\n', Qt::SkipEmptyParts))
            text += "\n| " + line.trimmed().replace(u'\t', " | ").simplified() + " |";
        // LibreOffice orders this date by its reader's locale. Parlor keeps the order that its German writer saw.
        if (shownFrom == u"formats.de-DE.ods")
            text.replace("| 03/05/2024", "| 05.03.2024").replace("| 12/31/1999", "| 31.12.1999");
        addReading(name, sample(QString("sheets/") + name), text);
    };
    for (const char* name : {"formats.openpyxl.xlsx", "formats.en-US.xlsx", "formats.en-US.ods"})
        add(name, "formats.openpyxl.xlsx");
    for (const char* name : {"formats.de-DE.xlsx", "formats.de-DE.ods"})
        add(name, name);
}

void SheetsTest::excelsOwnWaysAreUnderstood_data() {
    addReadingColumns();
    const Parts styles{{"styles", R"(<s><fonts><font/><font><name val="Wingdings"/></font></fonts><cellXfs><xf/>
        <xf numFmtId="14"/><xf numFmtId="10"/><xf numFmtId="57"/><xf fontId="1"/></cellXfs></s>)"}};
    addSheet("formats known by their number",
             xlsx("<row><c s='1'><v>45356</v></c><c s='2'><v>0.5</v></c><c s='3'><v>45356</v></c></row>", {}, styles),
             "| 2024-03-05 | 50.00% | 2024-03-05 |");
    addSheet("the first days, and none",
             xlsx("<row><c s='1'><v>1</v></c><c s='1'><v>61</v></c><c s='1'><v>1e9</v></c></row>", {}, styles),
             "| 1900-01-01 | 1900-03-01 | 1000000000 |");
    addSheet("a strict date", xlsx("<row><c s='1' t='d'><v>2024-03-05T10:00:00Z</v></c></row>", {}, styles),
             "| 2024-03-05 |");
    addSheet("a tick", xlsx("<row><c s='4' t='inlineStr'><is><t>ü</t></is></c></row>", {}, styles), "| ✓ |");
    addSheet("escapes, and a reading",
             xlsx("<row><c t='s'><v>0</v></c></row>", {},
                  {{"sharedStrings", "<sst><si><t>a_x000D__x000A_b_x005F_x0041_</t><rPh><t>c</t></rPh></si></sst>"}}),
             "| a<br>b_x0041_ |");
    const QByteArray zero = "<row><c><f>A9</f><v>0</v></c><c t='str'><f>B9</f><v/></c></row>";
    addSheet("results of zero and of no text", xlsx(zero), "| 0 |");
    addSheet("a zero in place of a result", xlsx(zero, {}, {}, "<calcPr fullCalcOnLoad='1'/>"),
             "| [Not calculated: =A9] |", "the result of 1 uncalculated formula");
    addSheet("a picture in a cell", xlsx("<row><c><v>1</v></c><c t='e' vm='1'><v>#VALUE!</v></c></row>"),
             "| 1 | [Embedded object] |", "1 embedded object");
    addSheet("a thread of comments",
             xlsx("<row><c><v>1</v></c></row>", {},
                  {{"comments", "<c><authors><author>tc={1}</author></authors><commentList><comment ref='A1' "
                                "authorId='0'><text><t>[Threaded comment]</t></text></comment></commentList></c>"},
                   {"person", "<p><person id='p' displayName='Ann'/></p>"},
                   {"threadedComment",
                    "<t><threadedComment ref='A1' personId='p'><text>Why?</text></threadedComment></t>"}}),
             "| 1 |\n[Comment by Ann on \"1\": Why?]");
    const QByteArray corners = "<row><c><v>1</v></c></row><row r='1048576'><c r='XFD1048576'><v>2</v></c></row>";
    addSheet("the far corner", xlsx(corners), "| 1 |\n\n|  | 2 |");
    addSheet("all of it merged", xlsx(corners, "<mergeCells><mergeCell ref='A1:XFD1048576'/></mergeCells>"),
             "| 1 | ← |\n\n| 1 | ← |");
    addSheet("a merged cell whose first row is hidden",
             xlsx("<row hidden='1'><c><v>1</v></c></row><row><c r='B2'><v>2</v></c></row>",
                  "<mergeCells><mergeCell ref='A1:A2'/></mergeCells>"),
             "| 1 | 2 |", "1 hidden row");
}

void SheetsTest::openDocumentsOwnWaysAreUnderstood_data() {
    addReadingColumns();
    const QByteArray wide = "number-columns-repeated='16384'";
    addSheet("repeats",
             ods(odsRow(odsCell("a", "number-columns-repeated='2'"), "number-rows-repeated='2'") +
                 odsRow(odsCell({}, wide), "number-rows-repeated='1048000'") + odsRow(odsCell("b"))),
             "| a | a |\n| a | a |\n\n| b |");
    addSheet("values without styles",
             ods(odsRow(odsCell("1,5", "value-type='float' value='1.5'") +
                        odsCell("5.3.24", "value-type='date' date-value='2024-03-05T14:07:09'") +
                        odsCell({}, "value-type='time' time-value='PT36H05M00S'") +
                        odsCell({}, "value-type='percentage' value='0.07'") +
                        odsCell("5 kr", "value-type='currency' value='5'"))),
             "| 1.5 | 2024-03-05 14:07:09 | 36:05:00 | 7% | 5 kr |");
    addSheet(
        "a style that no code can say",
        ods(odsRow(odsCell("Q1", "style-name='c' value-type='date' date-value='2024-03-05'")),
            "<date-style name='d'><quarter/></date-style><style name='c' family='table-cell' data-style-name='d'/>"),
        "| Q1 |");
    addSheet("a filtered row, in a group",
             ods("<table-row-group>" + odsRow(odsCell("a"), "visibility='filter'") + odsRow(odsCell("b")) +
                 "</table-row-group>"),
             "| b |", "1 hidden row");
    addSheet("a formula without its result", ods(odsRow("<table-cell formula='of:=1+2'/>")),
             "| [Not calculated: =1+2] |", "the result of 1 uncalculated formula");
}

void SheetsTest::aRefusalNamesItsCause_data() {
    addRefusalColumns();
    addRefusal("no cells", xlsx({}), "no text");
    addRefusal("cut", sample("sheets/marks.en-US.xlsx").left(3000), "incomplete");
    addRefusal("a string that is not there", xlsx("<row><c t='s'><v>3</v></c></row>"), "damaged");
    addRefusal("a bad reference", xlsx("<row><c r='1A'><v>3</v></c></row>"), "damaged");
    addRefusal("binary", zipped({{"_rels/.rels", "<R><R Type='x/officeDocument' Target='xl/workbook.bin'/></R>"}}),
               "XLSB");
    addRefusal("too wide", xlsx("<row><c r='XFE1'><v>3</v></c></row>"), "columns");
    addRefusal("billions of repeats",
               ods(odsRow(odsCell("a", "number-columns-repeated='16384'"), "number-rows-repeated='1048576'")), "cells");
    addRefusal("a long text repeated", ods(odsRow(odsCell(QByteArray(9000, 'a')), "number-rows-repeated='1000'")),
               "characters");
    addRefusal("merged over and over",
               xlsx(QByteArray("<row><c><v>1</v></c></row>").repeated(2000),
                    "<mergeCells>" + QByteArray("<mergeCell ref='A1:A2000'/>").repeated(2000) + "</mergeCells>"),
               "cells");
}

QTEST_GUILESS_MAIN(SheetsTest)
#include "sheets_test.moc"
