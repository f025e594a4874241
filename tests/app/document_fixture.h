#pragma once

#include "app/documents/reader.h"
#include "tests/app/fixtures.h"

#include <QBuffer>
#include <QTemporaryDir>

#include <zip.h>

namespace parlor::test {

using Parts = QList<std::pair<QByteArray, QByteArray>>;

inline QByteArray sample(const QString& name) {
    return contentsOf(QString::fromStdString(referenceData("attachments").string()) + u'/' + name);
}

inline app::Attachment attached(QByteArray bytes) {
    QBuffer buffer(&bytes);
    buffer.open(QIODevice::ReadOnly);
    return app::readAttachment("a", buffer);
}

inline void addReadingColumns() {
    QTest::addColumn<QByteArray>("file");
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("leftOut");
}

inline void addReading(const char* row, const QByteArray& file, const QString& text, const QString& leftOut = {}) {
    QTest::newRow(row) << file << text << (leftOut.isEmpty() ? leftOut : "Left out: " + leftOut);
}

inline void checkReading() {
    QFETCH(QByteArray, file);
    QFETCH(QString, text);
    const app::Attachment attachment = attached(file);
    QCOMPARE(attachment.text.split(u'\n'), text.split(u'\n'));
    QTEST(attachment.leftOut(), "leftOut");
}

inline QByteArray zipped(const Parts& parts) {
    const QTemporaryDir folder;
    zip_t* archive = zip_open(qPrintable(folder.filePath("zip")), ZIP_CREATE, nullptr);
    for (const auto& [name, bytes] : parts) {
        const auto index = zip_file_add(archive, name, zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
        zip_set_file_compression(archive, index, ZIP_CM_DEFLATE, 1);
    }
    zip_close(archive);
    return contentsOf(folder.filePath("zip"));
}

inline void addRefusalColumns() {
    QTest::addColumn<QByteArray>("file");
    QTest::addColumn<QString>("cause");
}

inline void addRefusal(const char* row, const QByteArray& file, const QString& cause) {
    QTest::newRow(row) << file << cause;
}

inline void checkRefusal() {
    QFETCH(QByteArray, file);
    QFETCH(QString, cause);
    VERIFY_CONTAINS(errorFrom([&] { attached(file); }), cause.toStdString());
}

/// `body` is that of a "text", a "spreadsheet" or a "presentation".
inline QByteArray openDocument(const QByteArray& kind, const QByteArray& body, const QByteArray& styles = {},
                               const QByteArray& masters = {}) {
    return zipped({{"mimetype", "application/vnd.oasis.opendocument." + kind},
                   {"content.xml", "<d><automatic-styles>" + styles + "</automatic-styles><master-styles>" + masters +
                                       "</master-styles><body><" + kind + '>' + body + "</" + kind + "></body></d>"}});
}

/// A package whose main part is `folder`/main. Every part refers to each other one, whose name is its type and its id.
/// The id "web" is a link.
inline QByteArray officeOpenXml(const QByteArray& folder, const QByteArray& main, Parts others) {
    QByteArray related = R"(<Relationship Id="web" Target="https://example.org/a" TargetMode="External"/>)";
    for (const auto& [name, xml] : std::as_const(others))
        related += "<Relationship Id='" + name + "' Type='x/" + name + "' Target='" + name + "'/>";
    Parts parts{{"_rels/.rels", "<R><Relationship Type='x/officeDocument' Target='/" + folder + "/main'/></R>"}};
    others.append({"main", main});
    for (const auto& [name, xml] : std::as_const(others)) {
        parts.append({folder + '/' + name, xml});
        parts.append({folder + "/_rels/" + name + ".rels", "<Relationships>" + related + "</Relationships>"});
    }
    return zipped(parts);
}

inline QByteArray docx(const QByteArray& body, const Parts& others = {}, const QByteArray& prologue = {}) {
    return officeOpenXml("word", prologue + "<document><body>" + body + "</body></document>", others);
}

} // namespace parlor::test
