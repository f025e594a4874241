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

/// The name of each other part is also its type and its id. The id "web" is a link.
inline QByteArray docx(const QByteArray& body, const Parts& others = {}, const QByteArray& prologue = {}) {
    Parts parts{{"_rels/.rels", R"(<Relationships><Relationship Type="x/officeDocument" Target="/word/document2.xml"/>
                                   </Relationships>)"},
                {"word/document2.xml", prologue + "<document><body>" + body + "</body></document>"}};
    QByteArray related = R"(<Relationship Id="web" Target="https://example.org/a" TargetMode="External"/>)";
    for (const auto& [name, xml] : others) {
        parts.append({"word/" + name, xml});
        related += "<Relationship Id='" + name + "' Type='x/" + name + "' Target='" + name + "'/>";
    }
    parts.append({"word/_rels/document2.xml.rels", "<Relationships>" + related + "</Relationships>"});
    return zipped(parts);
}

} // namespace parlor::test
