#include "app/documents/reader.h"
#include "tests/app/sighted_models.h"

#include <QBuffer>
#include <QScopeGuard>
#include <QTemporaryDir>
#include <QTest>
#include <QtEndian>

using namespace parlor;
using namespace parlor::app;
using namespace parlor::test;

namespace {

std::vector<std::uint8_t> pixelsOf(const PictureFile& file) {
    return file.forModel(Detail::Standard).decode().bytes;
}

Attachments attach(const QString& name, QByteArray bytes, Scans scans = Scans::All) {
    QBuffer source(&bytes);
    source.open(QIODevice::ReadOnly);
    return readAttachments(name, source, scans);
}

/// A BMP file that claims a size, and has none of its pixels.
QByteArray headerOf(qint32 width, qint32 height) {
    QByteArray header = samplePictureFile("wide.bmp").bytes().first(54);
    qToLittleEndian(width, header.data() + 18);
    qToLittleEndian(height, header.data() + 22);
    return header;
}

} // namespace

/// Picture files, which Pillow made.
class PicturesTest : public QObject {
    Q_OBJECT

private slots:
    void everyFormatGivesTheSamePixels() {
        const auto expected = pixelsOf(samplePictureFile("wide.png"));
        QCOMPARE(expected.size(), 3 * 97 * 41);
        for (const char* name : {"wide.webp", "wide.gif", "wide.bmp", "wide.tiff", "transparent.png"}) {
            QVERIFY2(pixelsOf(samplePictureFile(name)) == expected, name);
            QVERIFY2(pixelsOf(attach("a.txt", samplePictureFile(name).bytes()).at(0).picture) == expected, name);
        }
    }

    void aTurnedPhotoIsSetUpright() {
        const PictureFile turned = samplePictureFile("turned.jpg");
        QCOMPARE(turned.size(), QSize(97, 41));
        QCOMPARE(turned.decode({50, 50}).size(), QSize(50, 21));
        // Two builds of libjpeg may round otherwise.
        QVERIFY(std::ranges::equal(pixelsOf(turned), pixelsOf(samplePictureFile("turned_upright.png")),
                                   [](int ours, int pillows) { return std::abs(ours - pillows) <= 2; }));
    }

    void anAttachedPictureLosesItsMetadata() {
        const QByteArray photo = samplePictureFile("turned.jpg").bytes();
        QVERIFY(photo.contains("Secret place") && photo.contains("Secret comment"));
        const PictureFile kept = attach("photo.jpg", photo).at(0).picture;
        QVERIFY(!kept.bytes().contains("Secret") && !kept.bytes().contains("Exif"));
        QCOMPARE(kept.size(), QSize(97, 41));

        QImage pasted = samplePictureFile("wide.png").decode();
        pasted.setText("Place", "Secret");
        QVERIFY(!PictureFile::of(pasted, false).bytes().contains("Secret"));
    }

    void aPhotoWithNothingToLoseIsNotWrittenAgain() {
        const PictureFile kept = samplePictureFile("turned.jpg").withoutMetadata();
        QCOMPARE(kept.withoutMetadata().bytes(), kept.bytes());
        QVERIFY(!PictureFile(kept.bytes() + "Secret").withoutMetadata().bytes().contains("Secret"));
    }

    void theLimitIsJudgedFromTheHeader() {
        QCOMPARE(PictureFile(headerOf(12'000, 9'000)).size(), QSize(12'000, 9'000));
        VERIFY_CONTAINS(errorFrom([] { PictureFile(headerOf(12'000, 11'000)); }), "128 million");
    }

    void whatIsNoUsablePictureIsNamed() {
        const QByteArray png = samplePictureFile("large.png").bytes();
        VERIFY_CONTAINS(errorFrom([&] { attach("a.png", png.first(png.size() / 2)); }), "damaged");
        const QByteArray jpeg = samplePictureFile("turned.jpg").bytes();
        VERIFY_CONTAINS(errorFrom([&] { attach("a.jpg", jpeg.chopped(200)); }), "damaged");
        VERIFY_CONTAINS(errorFrom([] { attach("a.psd", QByteArray("8BPS\0\1\0\0\0\0\0\0", 12)); }), "PNG or JPEG");
        QCOMPARE(attach("a.txt", "BMW sales rose.").at(0).text, "BMW sales rose.");
        QVERIFY(!attach("a.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>").at(0).isPicture());
    }

    void onlyADataUrlIsTaken() {
        const PictureFile file = samplePictureFile("wide.png");
        QVERIFY(pictureInDataUrl(file.dataUrl().insert(60, "\r\n").toStdString()) == file);
        const std::string path = samplePicture("wide.png").toStdString();
        for (const std::string& url : {path, "file://" + path, std::string("data:image/png,abc")})
            VERIFY_CONTAINS(errorFrom([&] { pictureInDataUrl(url); }), "reads no path");
        VERIFY_CONTAINS(errorFrom([] { pictureInDataUrl("data:image/png;base64,a*"); }), "base64");
        const QByteArray svg = "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>";
        VERIFY_CONTAINS(errorFrom([&] { pictureInDataUrl("data:image/png;base64," + svg.toBase64().toStdString()); }),
                        "not a picture");
    }

    void aScansPagesGoAsPictures() {
        const Attachments pages = readAttachments(samplePicture("scan.pdf"), Scans::OfFilesWithoutText);
        QCOMPARE(pages.size(), 2);
        QCOMPARE(pages[1].name, "scan.pdf, page 2");
        QCOMPARE(pages[1].picture.size(), QSize(532, 1680));
        QVERIFY(!pages[0].picture.decode().allGray());
    }

    void aMissingOrFailingDrawerIsNamed() {
        SKIP_ON_WINDOWS("a script cannot stand in for a program");
        const QTemporaryDir folder;
        const auto restore = qScopeGuard([path = qgetenv("PATH")] { qputenv("PATH", path); });
        qputenv("PATH", folder.path().toUtf8());
        const auto problem = [] { return errorFrom([] { readAttachments(samplePicture("scan.pdf"), Scans::All); }); };
        VERIFY_CONTAINS(problem(), "Install Poppler");
        for (const auto& [status, cause] : {std::pair("127", "failed on page 1, with status 127"), {"1", "damaged"}}) {
            writeFile(folder.filePath("pdftoppm").toStdString(), std::string("#!/bin/sh\nexit ") + status);
            QVERIFY(QFile::setPermissions(folder.filePath("pdftoppm"),
                                          QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner));
            VERIFY_CONTAINS(problem(), cause);
        }
    }

    void aScannedPageAmongTextGoesOnlyToAModelThatSees() {
        const auto path = QString::fromStdString(referenceData("attachments/partly_scanned.pdf").string());
        const Attachments both = readAttachments(path, Scans::All);
        QCOMPARE(both.size(), 2);
        QCOMPARE(both[0].caution(), "");
        QCOMPARE(both[1].name, "partly_scanned.pdf, page 2");
        const Attachments text = readAttachments(path, Scans::OfFilesWithoutText);
        QCOMPARE(text.size(), 1);
        QVERIFY(text[0].caution().contains("Page 2"));
    }
};

QTEST_GUILESS_MAIN(PicturesTest)
#include "pictures_test.moc"
