#include "engine/base/error.h"
#include "tests/app/document_fixture.h"

#include <QStringEncoder>

using namespace parlor::app;
using namespace parlor::test;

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
        QTest::newRow("an odd name") << (isWindows() ? "模型 #1 100%1 'é'.TXT" : "模型 #1 100%1 \"é\".TXT")
                                     << QByteArray("\tПривет\n\n東京 🎄\n");
    }

    void textIsTheSameHoweverItWasSaved() {
        QFETCH(QString, name);
        QFETCH(QByteArray, bytes);
        QCOMPARE(read(name, bytes), Attachment(name, "\tПривет\n\n東京 🎄"));
    }

    void textInAnotherEncodingIsReadAndTheEncodingNamed_data() {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("encoding");
        const auto add = [](const char* row, const QByteArray& bytes, const QString& text, const QString& encoding) {
            QTest::newRow(row) << bytes << text << encoding;
        };
        const auto wide = [](QStringEncoder::Encoding encoding, QStringView text) -> QByteArray {
            return QStringEncoder(encoding)(text);
        };
        add("Excel", sample("excel-1252.csv"), "Name;Price\nCafé;3,50 €\nMüller;4,00 €", "Windows-1252");
        add("Notepad", sample("notepad-utf16.txt"), "Lecture notes: café, naïve.\nExam on Friday.", "UTF-16LE");
        add("big-endian", wide(QStringEncoder::Utf16BE, u"\uFEFF東京 🎄\r\n"), "東京 🎄", "UTF-16BE");
        add("UTF-32", wide(QStringEncoder::Utf32LE, u"\uFEFFTea é"), "Tea é", "UTF-32LE");
        // The bytes are from Python's codecs.
        const QByteArray russian = QByteArray::fromHex("cfe0f0eeec20eef2f5eee4e8f220e220efeeebe4e5edfc");
        add("Cyrillic", russian, "Паром отходит в полдень", "Windows-1251");
        const QByteArray numbers = QByteArray("1,2\n").repeated(5000);
        add("Cyrillic after much ASCII", numbers + russian, numbers + "Паром отходит в полдень", "Windows-1251");
        add("an accent last", QByteArray::fromHex("636166e9"), "café", "Windows-1252");
        add("a degree sign", QByteArray::fromHex("54656d70203230b043"), "Temp 20°C", "Windows-1252");
        add("a pound sign", QByteArray::fromHex("a335"), "£5", "Windows-1252");
        add("one name after much ASCII", numbers + "3,Zo\xEB\n", numbers + "3,Zoë", "Windows-1252");
        add("Russian names", QByteArray::fromHex("69642c6e616d650a312cc8e2e0ed0a322ccce0f0e8ff"),
            "id,name\n1,Иван\n2,Мария", "Windows-1251");
        add("Japanese", QByteArray::fromHex("83748346838a815b82cd90b38cdf82c98f6f94ad82b582dc82b78142"),
            "フェリーは正午に出発します。", "SHIFT_JIS");
    }

    void textInAnotherEncodingIsReadAndTheEncodingNamed() {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, text);
        QFETCH(QString, encoding);
        const Attachment attachment = attached(bytes);
        QCOMPARE(attachment.text, text);
        QCOMPARE(attachment.summary(), encoding);
    }

    void aBrokenCharacterInUtf8IsCounted() {
        const Attachment attachment = attached(QByteArray("Паром отходит в полдень. \xD0"));
        QCOMPARE(attachment.text, "Паром отходит в полдень. \uFFFD");
        QCOMPARE(attachment.leftOut(), "Left out: 1 unreadable character");
    }

    void theEncodingAndWhatWasLeftOutAreSaved() {
        for (const char* name : {"excel-1252.csv", "features.pdf", "features.docx"}) {
            const Attachment attachment = attached(sample(name));
            QVERIFY(!(attachment.encoding + attachment.leftOut()).isEmpty());
            QCOMPARE(Attachment::from(attachment.name, attachment.text, attachment.details()), attachment);
        }
    }

    void onlyWhatTheChosenPagesLoseIsNamed() {
        Attachment pdf{"a.pdf", "One\fTwo\fThree", 3};
        pdf.omissions.add(Omission::Picture, 2, 1);
        pdf.omissions.add(Omission::Picture, 1, 3);
        pdf.omissions.add(Omission::Object);
        QCOMPARE(pdf.leftOut(), "Left out: 3 pictures, 1 embedded object");
        pdf.pages = "2-3";
        QCOMPARE(pdf.leftOut(), "Left out: 1 picture, 1 embedded object");
    }

    void aRefusalNamesItsCause_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("cause");
        const auto add = [](const char* row, const QString& name, const QByteArray& bytes, const QString& cause) {
            QTest::newRow(row) << name << bytes << cause;
        };
        add("binary", "a.txt", QByteArray("ab\0\1cd", 6), "binary");
        add("binary without a zero", "a.txt", "\x01\x02\xE9\x03\x10\x11\x9A\x05", "binary");
        add("a program", "a", contentsOf(QCoreApplication::applicationFilePath()).left(100'000), "binary");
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
        add("only a picture", "a.docx", docx("<p><r><drawing><blip/></drawing></r></p>"), "Left out: 1 picture");
        add("bad XML", "a.docx", docx("<p><t>Tea</p>"), "damaged");
        add("deep XML", "a.docx", docx(QByteArray("<a>").repeated(50'000) + QByteArray("</a>").repeated(50'000)),
            "damaged");
        add("entities", "a.docx", docx("<p><t>&a;</t></p>", {}, R"(<!DOCTYPE d [<!ENTITY a "Tea">]>)"), "damaged");
        add("huge unpacked", "a.docx", docx(QByteArray(100'000'000, ' ')), "unpacks to more");
    }

    void aRefusalNamesItsCause() {
        QFETCH(QString, name);
        QFETCH(QByteArray, bytes);
        QFETCH(QString, cause);
        VERIFY_CONTAINS(errorFrom([&] { read(name, bytes); }), cause.toStdString());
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
