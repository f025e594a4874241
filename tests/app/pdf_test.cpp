#include "tests/app/document_fixture.h"

using namespace parlor::app;
using namespace parlor::test;

namespace {

/// What a one-page PDF holds. F is Courier, whose letters are 0.6 of its size wide. `objects` are numbered from 5.
struct Sheet {
    QByteArray content;
    QByteArray annotations = {};
    QByteArrayList objects = {};
    QByteArray font = {}; ///< G's dictionary.
    QByteArray page = {};
    QByteArray catalogue = {};
};

QByteArray stream(const QByteArray& data, const QByteArray& entries = {}) {
    return "<<" + entries + "/Length " + QByteArray::number(data.size()) + ">>stream\n" + data + "\nendstream";
}

QByteArray pdfOf(const Sheet& sheet) {
    const QByteArrayList objects =
        QByteArrayList{"<</Type/Catalog/Pages 2 0 R" + sheet.catalogue + ">>",
                       "<</Type/Pages/Kids[3 0 R]/Count 1/MediaBox[0 0 600 800]>>",
                       "<</Type/Page/Parent 2 0 R/Contents 4 0 R/Annots[" + sheet.annotations + "]" + sheet.page +
                           "/Resources<</XObject<</X 5 0 R>>/Properties<</L 5 0 R>>/Font<</G<<" + sheet.font +
                           ">>/F<</Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>>>>>>>",
                       stream(sheet.content)} +
        sheet.objects;
    QByteArray file = "%PDF-1.7\n";
    const QByteArray count = QByteArray::number(objects.size() + 1);
    QByteArray table = "xref\n0 " + count + "\n0000000000 65535 f \n";
    for (qsizetype i = 0; i < objects.size(); ++i) {
        table += QByteArray::number(file.size()).rightJustified(10, '0') + " 00000 n \n";
        file += QByteArray::number(i + 1) + " 0 obj\n" + objects[i] + "\nendobj\n";
    }
    return file + table + "trailer<</Size " + count + "/Root 1 0 R>>\nstartxref\n" + QByteArray::number(file.size()) +
           "\n%%EOF\n";
}

QByteArray at(int x, int y, const QByteArray& text, int size = 10) {
    return QString("BT /F %1 Tf %2 %3 Td (").arg(size).arg(x).arg(y).toLatin1() + text + ") Tj ET\n";
}

QByteArray inOwnFont(const QByteArray& string) {
    return "BT /G 10 Tf 100 700 Td " + string + " Tj ET\n";
}

/// 12 points high, for a line of text whose baseline is at `y`.
QByteArray widget(int x, int y, int width, const QByteArray& entries) {
    return QString("<</Subtype/Widget/Rect[%1 %2 %3 %4]").arg(x).arg(y - 3).arg(x + width).arg(y + 9).toLatin1() +
           entries + ">>";
}

void addCase(const char* row, const Sheet& sheet, const QString& text, const QString& leftOut = {}) {
    addReading(row, pdfOf(sheet), text, leftOut);
}

} // namespace

class PdfTest : public QObject {
    Q_OBJECT

private slots:
    void aPaperKeepsItsScriptsColumnsAndTable() {
        const Attachment paper = attached(sample("paper.pdf"));
        QVERIFY(
            paper.text.startsWith("Journal of Ferries 12 (2026)\nTides and ferry delays\nParagraph 1. We measured"));
        QCOMPARE(paper.text.count("10^{3} crossings, with"), 18);
        QCOMPARE(paper.text.count("CO_{2} at 4.2 x 10^{-4}. The effect"), 18);
        VERIFY_MENTIONS(paper.text, "| Route | Winter | Summer |\n| North | 12.5 | 3.1 |\n| South |  | 4.4 |");
        for (int i = 1; i < 18; ++i)
            QVERIFY(paper.text.indexOf(QString("Paragraph %1.").arg(i)) <
                    paper.text.indexOf(QString("Paragraph %1.").arg(i + 1)));
        QCOMPARE(paper.leftOut(), "");
    }

    void whatLibreOfficePrintedKeepsItsMeaning() {
        const Attachment features = attached(sample("features.pdf"));
        VERIFY_MENTIONS(features.text,
                        "Harbour office\nIt holds 10^{6} litres of H_{2}O.\nThe fare is ~~9 euros~~ 7 euros.\n"
                        "It leaves at noon daily.\nSee [the tides](https://example.org/tides) first.\n");
        VERIFY_MENTIONS(features.leftOut(), "1 picture");
        VERIFY_MENTIONS(features.leftOut(), "the layout of formulas on 1 page");
    }

    void raisedAndLoweredTextStaysApart_data() {
        addReadingColumns();
        addCase("moved", {at(100, 700, "10") + at(112, 704, "12", 7) + at(127, 700, "kg")}, "10^{12} kg");
        addCase("of the same size", {"BT /F 10 Tf 100 700 Td (10) Tj 4 Ts (-3) Tj 0 Ts ( litres) Tj ET"},
                "10^{-3} litres");
        addCase("one over the other", {at(100, 700, "x") + at(106, 704, "22", 7) + at(106, 698, "ij", 7)},
                "x^{22}_{ij}");
        addCase("of a script", {at(100, 700, "e") + at(106, 704, "x", 7) + at(110, 707, "2", 5)}, "e^{x^{2}}");
        addCase("first in the line", {at(100, 704, "14", 7) + at(108, 700, "C decays")}, "^{14}C decays");
        addCase("drawn last", {at(100, 700, "Area in m") + at(100, 688, "and more") + at(154, 704, "2", 7)},
                "Area in m^{2}\nand more");
        addCase("on a turned page",
                {.content = "0 1 -1 0 600 0 cm " + at(100, 300, "10") + at(112, 304, "3", 7), .page = "/Rotate 90"},
                "10^{3}");
        addCase("a fraction",
                {at(100, 700, "2") + at(108, 704, "1", 7) + "108 702.3 4.2 .4 re f " + at(108, 696, "2", 7) +
                 at(120, 700, "cups")},
                R"(2 \frac{1}{2} cups)");
        addCase("a root",
                {.content = inOwnFont("(\\326)") + "106 709 18 .4 re f " + at(106, 700, "x+1+2"),
                 .font = "/BaseFont/Symbol"},
                "√(x+1)+2");
        addCase("on a band", {"q .9 G 14 w 98 703 m 120 703 l S Q " + at(100, 700, "Tea")}, "Tea");
        addCase("highlighted", {"q 1 1 0 rg 118 697 24 12 re f Q " + at(100, 700, "At noon daily")},
                "At ==noon== daily");
        addCase("an underline", {at(100, 700, "Menu") + "100 698 24 .5 re f " + at(103, 688, "Tea")}, "Menu\nTea");
        addCase("struck out", {at(100, 700, "Pay 9 now") + "124 703 m 130 703 l S"}, "Pay ~~9~~ now");
    }
    void raisedAndLoweredTextStaysApart() { checkReading(); }

    void answersStandBesideTheirLabels_data() {
        addReadingColumns();
        QTest::newRow("filled-form.pdf") << sample("filled-form.pdf")
                                         << "Mooring request\nVessel: Grey Heron\nNights: 17" << "";
        addCase("two in a row",
                {at(100, 700, "From:") + at(300, 700, "To:"),
                 widget(330, 700, 99, "/FT/Tx/V<FEFF67714EAC>") + widget(140, 700, 99, "/Parent 5 0 R"),
                 {"<</FT/Tx/V(Oban)>>"}},
                "From: Oban\tTo: 東京");
        addCase("under their labels",
                {at(100, 700, "First") + at(300, 700, "Last"),
                 widget(100, 686, 150, "/FT/Tx/V(Grey)") + widget(300, 686, 150, "/FT/Tx/V(Heron)")},
                "First Grey\tLast Heron");
        addCase("check boxes",
                {at(100, 700, "Pets") + at(216, 700, "Yes") + at(316, 700, "No"),
                 widget(200, 700, 12, "/FT/Btn/V/No/AS/Off/AP<</N<</Yes 5 0 R>>>>") +
                     widget(300, 700, 12, "/FT/Btn/V/No/AS/No"),
                 {stream("")}},
                "Pets\t☐ Yes\t☒ No");
        addCase("a choice", {at(100, 700, "Port:"), widget(140, 700, 99, "/FT/Ch/V(2)/Opt[[(1)(Oban)][(2)(Mull)]]")},
                "Port: Mull");
        addCase("a password, and a hidden field",
                {at(100, 700, "PIN:"),
                 widget(140, 700, 50, "/FT/Tx/Ff 8192/V(1234)") + widget(200, 700, 50, "/FT/Tx/F 2/V(x)")},
                "PIN: ****");
        addCase("no label", {"", widget(140, 700, 99, "/FT/Tx/T(vessel)/V(Heron)")}, "[vessel: Heron]");
        addCase("printed on afterwards",
                {at(100, 700, "Vessel") + at(100, 670, "Nights") + "/X Do",
                 "",
                 {stream(at(200, 701, "Heron") + at(200, 671, "17"), "/Subtype/Form")}},
                "Vessel\tHeron\nNights\t17");
    }
    void answersStandBesideTheirLabels() { checkReading(); }

    void annotationsAreLabelled_data() {
        addReadingColumns();
        const QByteArray lines = at(100, 700, "We sail at noon") + at(100, 688, "from the pier");
        addCase("a comment", {lines, "<</Subtype/Text/Rect[200 698 212 710]/T(Clerk)/Contents(Why?)>>"},
                "We sail at noon\n[Comment by Clerk: Why?]\nfrom the pier");
        addCase(
            "marks",
            {lines,
             "<</Subtype/Highlight/Rect[148 698 190 708]/Contents(Late)>><</Subtype/StrikeOut/Rect[154 686 178 696]>>"},
            "We sail ==at noon==\n[Comment on \"at noon\": Late]\nfrom the ~~pier~~");
        addCase("an address in UTF-8",
                {at(100, 700, "Tea"), "<</Subtype/Link/Rect[99 698 120 710]/A<</URI(x:caf\303\251)>>>>"},
                "[Tea](x:café)");
        addCase("a stamp and ink",
                {lines, "<</Subtype/Stamp/Name/Approved/Rect[100 600 200 630]>><</Subtype/Ink/Rect[0 0 9 9]>>"},
                "We sail at noon\nfrom the pier\n[Stamp: Approved]", "1 drawing");
    }
    void annotationsAreLabelled() { checkReading(); }

    void fontsGiveTheirCharacters_data() {
        addReadingColumns();
        addCase("names and ligatures",
                {.content = inOwnFont("(o\1ce \2\3)"), .font = "/Encoding<</Differences[1/ffi/alpha/uni20AC]>>"},
                "office α€");
        addCase("Symbol", {.content = inOwnFont("(m\\263p)"), .font = "/BaseFont/Symbol"}, "μ≥π");
        addCase("a map to Unicode",
                {inOwnFont("<000100020003>"),
                 "",
                 {stream("1 beginbfrange <0001> <0002> <0410> endbfrange 1 beginbfchar <0003> <D83CDF84> endbfchar")},
                 "/Subtype/Type0/Encoding/Identity-H/ToUnicode 5 0 R"},
                "АБ🎄");
        addCase(
            "Adobe's Japanese tables",
            {.content = inOwnFont("<41938C8B9E>"),
             .font = "/Subtype/Type0/Encoding/90ms-RKSJ-H/DescendantFonts[<</CIDSystemInfo<</Ordering(Japan1)>>>>]"},
            "A東京");
        addCase("right to left",
                {.content = inOwnFont("(12 \3\2\1)"), .font = "/Encoding<</Differences[1/alef/bet/gimel]>>"}, "אבג 12");
        addCase("mirrored brackets",
                {.content = inOwnFont("((\2) \1)"), .font = "/Encoding<</Differences[1/alef/bet]>>"}, "א (ב)");
        addCase("a vowel mark far from the baseline",
                {.content = inOwnFont("-9 Ts (\3) Tj 0 Ts (\2\1)"),
                 .font = "/FirstChar 1/Widths[600 600 0]/Encoding<</Differences[1/alef/bet/qamats]>>"},
                "אב\u05B8");
        addCase("an underscore that is a rule", {at(100, 700, "my") + "112.6 700 3 .4 re f " + at(116, 700, "name")},
                "my_name");
        addCase("TeX's bitmap fonts",
                {.content = inOwnFont("(\277\65)"), .font = "/Subtype/Type3/Encoding<</Differences[53/a53 191/a191]>>"},
                "£5");
        addCase("Unicode codes", {.content = inOwnFont("<4E2D6587>"), .font = "/Subtype/Type0/Encoding/UniGB-UCS2-H"},
                "中文");
        addCase("an accent drawn apart", {"BT /F 10 Tf 100 700 Td [(caf\\264) 600 (e) -300 (noir)] TJ ET"},
                "café noir");
        addCase("actual text", {"/Span<</ActualText(No.)>>BDC " + at(100, 700, "#") + "EMC " + at(106, 700, "5")},
                "No.5");
        addCase("an unknown glyph", {.content = inOwnFont("(Ferry\1)"), .font = "/Encoding<</Differences[1/g17]>>"},
                "Ferry\uFFFD", "1 unreadable character");
    }
    void fontsGiveTheirCharacters() { checkReading(); }

    void linesComeInTheOrderOfReading_data() {
        addReadingColumns();
        addCase("hyphens",
                {at(100, 700, "A half-kept time-") + at(100, 688, "table is half-") +
                 at(100, 676, "kept on pages 10-") + at(100, 664, "12")},
                "A half-kept timetable is half-kept on pages 10-\n12");
        addCase("columns drawn row by row",
                {at(100, 700, "The boat sails at") + at(300, 700, "Dogs are let on") +
                 at(100, 688, "noon on each day") + at(300, 688, "if they are on") +
                 at(100, 676, "of the whole week.") + at(300, 676, "a very short lead.")},
                "The boat sails at\nnoon on each day\nof the whole week.\nDogs are let on\nif they are on\na very "
                "short lead.");
        addCase("a ruled table",
                {"98 660 m 98 712 l 124 674 m 124 712 l 190 660 m 190 712 l S 98 660 92 14 re 98 674 92 24 re 98 698 "
                 "92 14 re S " +
                 at(100, 702, "Item") + at(126, 702, "Notes") + at(100, 688, "Rope") + at(126, 688, "Thick and") +
                 at(126, 677, "long") + at(100, 664, "All")},
                "| Item | Notes |\n| Rope | Thick and long |\n| All | ← |");
        addCase("a table without rules between its rows",
                {"98 670 40 42 re 138 670 40 42 re 178 670 40 42 re S " + at(100, 700, "North") + at(140, 700, "12") +
                 at(180, 700, "3") + at(100, 688, "South") + at(180, 688, "4")},
                "| North | 12 | 3 |\n| South |  | 4 |");
        addCase(
            "cells of two lines that start with capitals",
            {"98 698 40 14 re 138 698 40 14 re 98 674 40 24 re 138 674 40 24 re 98 660 40 14 re 138 660 40 14 re S " +
             at(100, 702, "Name") + at(140, 702, "Port") + at(100, 688, "Grey") + at(100, 677, "Heron") +
             at(140, 688, "New") + at(140, 677, "Quay") + at(100, 664, "Tern") + at(140, 664, "Oban")},
            "| Name | Port |\n| Grey Heron | New Quay |\n| Tern | Oban |");
        addCase("drawn from the bottom", {at(100, 600, "Last") + at(100, 700, "First")}, "First\nLast");
        addCase("printed twice", {at(100, 700, "Shadow") + at(101, 699, "Shadow")}, "Shadow");
    }
    void linesComeInTheOrderOfReading() { checkReading(); }

    void whatIsNotTextIsCounted_data() {
        addReadingColumns();
        const QByteArray tea = at(100, 700, "Tea");
        const QByteArray picture = "q 99 0 0 99 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q ";
        addCase("pictures", {picture + tea + "99 0 0 99 0 0 cm /X Do", "", {stream("x", "/Subtype/Image")}}, "Tea",
                "2 pictures");
        addCase("a description",
                {.content = picture + tea, .catalogue = "/StructTreeRoot<</K[<</S/Figure/Pg 3 0 R/Alt(A pot)>>]>>"},
                "Tea\n[Picture: A pot]", "1 picture");
        addCase("a plot", {tea + "100 100 m 200 180 l S"}, "Tea", "1 drawing");
        addCase("shading", {"q .9 g 90 690 99 30 re f Q " + tea}, "Tea");
        addCase("invisible text", {tea + "3 Tr " + at(100, 600, "Secret")}, "Tea", "1 piece of hidden text");
        addCase("the text of a scan", {"q 7 0 0 8 0 0 cm " + picture + "Q 3 Tr " + tea}, "Tea", "1 picture");
        addCase("a layer that is off",
                {.content = tea + "/OC/L BDC " + at(100, 600, "Answers") + "EMC",
                 .objects = {"<</Type/OCG>>"},
                 .catalogue = "/OCProperties<</D<</OFF[5 0 R]>>>>"},
                "Tea", "1 piece of hidden text");
        addCase("a damaged stream", {tea + "/X Do", "", {stream("not packed", "/Subtype/Form/Filter/FlateDecode")}},
                "Tea", "1 damaged part");
        addCase("a form that draws itself", {"/X Do", "", {stream(tea + "/X Do", "/Subtype/Form")}}, "Tea");
    }
    void whatIsNotTextIsCounted() { checkReading(); }

    void onlyWhatAViewerShowsIsRead_data() {
        addReadingColumns();
        const QByteArray tea = at(100, 700, "Tea");
        const QByteArray cake = at(100, 600, "Cake");
        const QByteArray box = "90 595 60 20 re ";
        const auto hidden = [&](const char* row, const Sheet& sheet) {
            addCase(row, sheet, "Tea", "1 piece of hidden text");
        };
        const auto shown = [&](const char* row, const Sheet& sheet) { addCase(row, sheet, "Tea\nCake"); };
        hidden("white on white", {tea + "1 g " + cake});
        hidden("white in CMYK", {tea + "0 0 0 0 k " + cake});
        addCase("black on black", {tea + box + "f " + cake}, "Tea", "1 drawing, 1 piece of hidden text");
        addCase("blacked out", {tea + cake + box + "f"}, "Tea", "1 drawing, 1 piece of hidden text");
        hidden("whited out", {tea + cake + "1 g " + box + "f"});
        hidden("clipped", {tea + "0 0 50 50 re W n " + cake});
        hidden("outside a form's box", {tea + "/X Do", "", {stream(cake, "/Subtype/Form/BBox[0 0 50 50]")}});
        const QByteArray faint = "/Subtype/Form/Resources<</Font<</F<</BaseFont/Courier>>>>/ExtGState<</None<</ca "
                                 "0>>/Half<</ca .5>>/Marker<</BM/Multiply>>>>/ColorSpace<</Spot[/Separation]>>>>";
        hidden("transparent", {tea + "/X Do", "", {stream("/None gs " + cake, faint)}});
        addCase("under a box that a viewer added", {tea + cake, "<</Subtype/Square/IC[0]/Rect[90 595 150 615]>>"},
                "Tea", "1 drawing, 1 piece of hidden text");
        addCase("invisible beside a logo",
                {"q 50 0 0 50 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q " + tea + "3 Tr " + cake}, "Tea",
                "1 picture, 1 piece of hidden text");
        shown("white on black", {tea + box + "f 1 g " + cake});
        shown("white on a gradient", {tea + "q " + box + "W n /S sh Q 1 g " + cake});
        shown("white on a thick line", {tea + "20 w 90 603 m 150 603 l S 1 g " + cake});
        shown("in a frame", {tea + cake + box + "92 597 56 16 re f*"});
        shown("under a box that is clipped away", {tea + cake + "0 0 9 9 re W n 1 g " + box + "f"});
        shown("under a tint", {tea + cake + "/X Do", "", {stream("/Half gs " + box + "f", faint)}});
        shown("under a marker", {tea + cake + "/X Do", "", {stream("/Marker gs " + box + "f", faint)}});
        shown("in a spot colour", {tea + "/X Do", "", {stream("/Spot cs 1 scn " + cake, faint)}});
        addCase("white under a scan", {"1 g " + tea + "600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"}, "Tea",
                "1 picture");
    }
    void onlyWhatAViewerShowsIsRead() { checkReading(); }

    void aStreamThatUnpacksToTooMuchIsRefused() {
        const QByteArray packed = qCompress(QByteArray(101'000'000, ' '), 1).mid(4);
        VERIFY_CONTAINS(errorFrom([&] { attached(pdfOf({"/X Do", "", {stream(packed, "/Filter/FlateDecode")}})); }),
                        "unpacks to more");
    }
};

QTEST_GUILESS_MAIN(PdfTest)
#include "pdf_test.moc"
