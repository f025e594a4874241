#include "app/documents/docx/docx.h"

#include "app/documents/docx/document.h"

namespace parlor::app {
namespace {

void readComments(DocxDocument& document) {
    readDocxItems(document, document.related.ofType("comments"), [&](const XmlPart& xml, const auto& read) {
        const QString id = xml.attribute(u"id");
        const QString author = xml.attribute(u"author");
        document.comments[id] = {author, read()};
    });
}

bool hasPlainPaper(const DocxDocument& document, const QString& mainPart) {
    QStringList parts = document.related.all().filter("header") + document.related.all().filter("footer");
    parts.removeDuplicates();
    return std::ranges::none_of(parts << mainPart, [&](const QString& part) {
        const QByteArray xml = document.file.bytes(part);
        return xml.contains(":background ") || xml.contains("behindDoc=\"1\"") || xml.contains("z-index:-");
    });
}

/// The headers or the footers. Each text comes once, however many sections have it.
QString margins(DocxDocument& document, const QString& label) {
    QStringList parts = document.shownMargins.value(label.toLower());
    parts.removeDuplicates();
    QStringList lines;
    for (const QString& part : parts)
        if (const QString text = readDocxPart(document, part); !text.isEmpty())
            lines << labelled(label, text);
    lines.removeDuplicates();
    return lines.join(u'\n');
}

/// The notes that the text read so far refers to.
QString notes(DocxDocument& document) {
    QMap<int, QString> lines;
    for (const QString& kind : QStringList{"footnote", "endnote"}) {
        readDocxItems(document, document.related.ofType(kind + u's'), [&](const XmlPart& xml, const auto& read) {
            if (const int number = document.noteNumbers.value(kind + xml.attribute(u"id")); number > 0)
                lines[number] = QString("[^%1]: %2").arg(QString::number(number), read().trimmed());
        });
    }
    return lines.values().join(u'\n');
}

} // namespace

QString readDocx(const OfficeFile& file, const QString& mainPart, Omissions& omissions) {
    DocxDocument document{file, omissions, {file, mainPart}};
    if (hasPlainPaper(document, mainPart))
        document.paper = "ffffff";
    readComments(document);
    const QString body = readDocxPart(document, mainPart);
    QString text = margins(document, "Header");
    addLine(text, body);
    addLine(text, margins(document, "Footer"));
    addLine(text += u'\n', notes(document));
    return text;
}

} // namespace parlor::app
