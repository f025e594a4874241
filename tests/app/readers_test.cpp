#include "app/content/attachments/reader.h"
#include "engine/base/error.h"
#include "tests/app/fixtures.h"

#include <QStringEncoder>
#include <QTemporaryDir>

#include <zip.h>

using namespace parlor::app;
using namespace parlor::test;

namespace {

using Parts = QList<std::pair<QByteArray, QByteArray>>;

QByteArray sample(const QString& name) {
    return contentsOf(QString::fromStdString(referenceData("attachments").string()) + u'/' + name);
}

QByteArray zipped(const Parts& parts) {
    const QTemporaryDir folder;
    zip_t* archive = zip_open(qPrintable(folder.filePath("zip")), ZIP_CREATE, nullptr);
    for (const auto& [name, bytes] : parts) {
        const auto index = zip_file_add(archive, name, zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
        zip_set_file_compression(archive, index, ZIP_CM_DEFLATE, 1);
    }
    zip_close(archive);
    return contentsOf(folder.filePath("zip"));
}

QByteArray docx(const QByteArray& body, const QByteArray& prologue = {}) {
    return zipped(
        {{"_rels/.rels", R"(<Relationships><Relationship Type="x/officeDocument" Target="/word/document2.xml"/>
                                      </Relationships>)"},
         {"word/document2.xml", prologue + "<document><body>" + body + "</body></document>"}});
}

} // namespace

class ReadersTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    Attachment read(const QString& name, const QByteArray& bytes) const {
        return readAttachment(saved(folder_.filePath(name), bytes));
    }

private slots:
    void textIsTheSameHoweverItWasSaved_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QByteArray>("bytes");
        QTest::newRow("clean") << "a.py" << QByteArray("\tПривет\n\n東京 🎄\n");
        QTest::newRow("BOM and CRLF") << "a.txt" << QByteArray("\xEF\xBB\xBF\tПривет\r\n\r\n東京 🎄\r\n");
        QTest::newRow("CR, and blank ends") << "Makefile" << QByteArray("\r \r\tПривет\r\r東京 🎄");
        QTest::newRow("an odd name") << "模型 #1 100%1 \"é\".TXT" << QByteArray("\tПривет\n\n東京 🎄\n");
    }

    void textIsTheSameHoweverItWasSaved() {
        QFETCH(QString, name);
        QFETCH(QByteArray, bytes);
        QCOMPARE(read(name, bytes), Attachment(name, "\tПривет\n\n東京 🎄"));
    }

    void aRefusalNamesItsCause_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("cause");
        const auto add = [](const char* row, const QString& name, const QByteArray& bytes, const QString& cause) {
            QTest::newRow(row) << name << bytes << cause;
        };
        add("Windows-1252", "a.txt", "caf\xE9 au lait", "save it as UTF-8");
        add("cut in a character", "a.txt", "caf\xC3", "save it as UTF-8");
        add("UTF-16", "a.txt", QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(u"Tea"),
            "UTF-8");
        add("binary", "a.txt", QByteArray("ab\0\1cd", 6), "binary");
        add("picture", "a.txt", QByteArray("\x89PNG\r\n\x1A\n\0\0\0\rIHDR", 16), "picture");
        add("empty", "a.txt", "\xEF\xBB\xBF \r\n", "empty");
        add("long", "a.txt", QByteArray(8'000'001, 'a'), "a part of it");
        add("RTF", "a.doc", "{\\rtf1 Tea}", "Save it as DOCX");
        add("old Word", "a.doc", "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "old Office");
        add("a web page", "a.pdf", "<html>Sign in</html>", "named as PDF");
        add("scan", "a.pdf", sample("scanned.pdf"), "probably a scan");
        add("locked PDF", "a.pdf", sample("locked.pdf"), "password");
        add("cut PDF", "a.pdf", sample("partly_scanned.pdf").left(5000), "incomplete");
        add("cut DOCX", "a.docx", sample("report.docx").left(5000), "incomplete");
        add("archive", "a.zip", zipped({{"a.txt", "Tea"}}), "archive");
        add("locked ODT", "a.odt",
            zipped({{"mimetype", "application/vnd.oasis.opendocument.text"},
                    {"META-INF/manifest.xml", "<manifest><encryption-data/></manifest>"}}),
            "password");
        add("no text", "a.docx", docx("<p/>"), "no text");
        add("bad XML", "a.docx", docx("<p><t>Tea</p>"), "damaged");
        add("deep XML", "a.docx", docx(QByteArray("<a>").repeated(50'000) + QByteArray("</a>").repeated(50'000)),
            "damaged");
        add("entities", "a.docx", docx("<p><t>&a;</t></p>", R"(<!DOCTYPE d [<!ENTITY a "Tea">]>)"), "damaged");
        add("huge unpacked", "a.docx", docx(QByteArray(100'000'000, ' ')), "unpacks to more");
    }

    void aRefusalNamesItsCause() {
        QFETCH(QString, name);
        QFETCH(QByteArray, bytes);
        QFETCH(QString, cause);
        VERIFY_CONTAINS(errorFrom([&] { read(name, bytes); }), cause.toStdString());
    }

    void anOfficeFileKeepsItsStructure_data() {
        QTest::addColumn<QString>("name");
        QTest::newRow("DOCX") << "report.docx";
        QTest::newRow("ODT") << "report.odt";
    }

    void anOfficeFileKeepsItsStructure() {
        QFETCH(QString, name);
        QCOMPARE(read("Отчёт #1 100%", sample(name)).text.split(u'\n'),
                 QStringList({"# Harbour report", "The ferry leaves on Friday.[^1]", "Fare\t5 € &   <tax>",
                              "Привет 東京 مرحبا 🎄", "1. Board", "  a) Cars", "  b) Bicycles", "2. Sail",
                              "See the timetable.[^2]", "IV. Refunds", "  IV.1 In full", "- Dogs travel free",
                              "| Port |  | Berths in use |", "| North \\| South |  | 12 |", "In a box", "",
                              "[^1]: Weather permitting.", "[^2]: It changes in May."}));
    }

    void whatWordDoesNotShowIsLeftOut() {
        const QByteArray body = R"(
            <p><pPr><rPr><del/></rPr></pPr><r><t>One </t></r><moveFrom><r><t>moved</t></r></moveFrom></p>
            <p><r><instrText>PAGE</instrText><t>line</t></r><r><rPr><vanish/></rPr><t>hidden</t></r></p>
            <tbl><tr><trPr><del/></trPr><tc><p><r><t>gone</t></r></p></tc></tr>
                 <tr><sdt><sdtContent><tc><p><r><t>kept</t></r></p></tc></sdtContent></sdt></tr></tbl>
            <p><oMath><f><num><r><t>1</t></r></num><den><r><t>2</t></r></den></f></oMath></p>)";
        QCOMPARE(read("a.docx", docx(body)).text, "One line\n| kept |\n(1)/(2)");
    }

    void aPdfsPagesAreMarkedAndChosen() {
        Attachment pdf = read("Отчёт #1.PDF", sample("partly_scanned.pdf"));
        QCOMPARE(pdf.pageCount, 4);
        QCOMPARE(pdf.promptText(),
                 "<document name=\"Отчёт #1.PDF\">\n[Page 1]\nThe ferry leaves at noon.\nПривет, café.\n\n"
                 "[Page 3]\nThe fare is 5 €.\n\n[Page 4]\nDogs travel free.\n</document>");
        VERIFY_MENTIONS(pdf.caution(), "Page 2 has no text");
        pdf.pages = "3";
        QCOMPARE(pdf.promptText(), "<document name=\"Отчёт #1.PDF\">\n[Page 3]\nThe fare is 5 €.\n</document>");
        QCOMPARE(pdf.caution(), "");
        QCOMPARE(pdf.chosenPart().promptText(), pdf.promptText());
        QVERIFY(!pdf.chosenPart().text.contains("Dogs"));
    }

    void readingCanBeStopped() {
        std::stop_source stop;
        stop.request_stop();
        const QString path = saved(folder_.filePath("a.pdf"), sample("partly_scanned.pdf"));
        QVERIFY_THROWS_EXCEPTION(parlor::Cancelled, readAttachment(path, stop.get_token()));
    }

    void pagesAreTypedInManyWays() {
        const auto chosen = [](const QString& choice) {
            return describePages(parsePages(choice, 9).value_or(QList<int>()));
        };
        QCOMPARE(chosen(""), "1-9");
        QCOMPARE(chosen("7, 1 – 3;2 4"), "1-4, 7");
        QCOMPARE(chosen("-2,8-"), "1-2, 8-9");
        QCOMPARE(chosen("１－２、５"), "1-2, 5");
        for (const char* wrong : {"0", "10", "3-2", "-", "a", "1-2-3", "1.5", "1-99999999999"})
            QVERIFY2(!parsePages(wrong, 9), wrong);
    }

    void sectionsSplitNoCharacter() {
        const Attachment attachment{"a", "x" + QString("🎄").repeated(4000)};
        const QStringList sections = attachment.sections();
        QVERIFY(sections.size() > 2);
        QVERIFY(std::ranges::all_of(sections, &QString::isValidUtf16));
        QCOMPARE(sections.join("").remove(u'\n'), attachment.promptText().remove(u'\n'));
    }
};

QTEST_GUILESS_MAIN(ReadersTest)
#include "readers_test.moc"
