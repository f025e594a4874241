#include "app/content/attachments/reader.h"

#include "app/content/attachments/docx.h"
#include "app/content/attachments/odt.h"
#include "app/content/attachments/office_file.h"
#include "app/content/attachments/pdf.h"
#include "app/content/attachments/refusal.h"

#include <QFile>
#include <QFileInfo>
#include <QMimeDatabase>
#include <QStringDecoder>

namespace parlor::app {
namespace {

/// For a file that is not UTF-8 text.
QString reasonAgainst(const QByteArray& start) {
    const QMimeType type = QMimeDatabase().mimeTypeForData(start);
    if (type.name().startsWith("image/"))
        return pictureRefusal();
    if (type.name().startsWith("audio/") || type.name().startsWith("video/"))
        return Refusal::tr("It is sound or video, and Parlor's models read only text. Attach a transcript.");
    if (start.startsWith("\xD0\xCF\x11\xE0"))
        return Refusal::tr("It is an old Office file, or one with a password. Save it as DOCX or PDF without a "
                           "password, and attach that.");
    return Refusal::tr("It is a binary file, or text that is not UTF-8. If it is text, save it as UTF-8 in an editor, "
                       "and attach it again.");
}

QString readText(QFile& file, const QByteArray& start) {
    constexpr int mostBytesEach = 3;
    QStringDecoder utf8(QStringDecoder::Utf8, QStringDecoder::Flag::Stateless);
    QString text = utf8(file.read(std::min<qint64>(file.size(), mostBytesEach * (mostCharacters + 2))));
    if (text.contains(u'\0') || (utf8.hasError() && file.atEnd()))
        throw Refusal(reasonAgainst(start));
    checkLength(text.size());
    return text.replace("\r\n", "\n").replace(u'\r', u'\n');
}

QString readOffice(const QString& path) {
    const OfficeFile file(path);
    if (file.bytes("mimetype").startsWith("application/vnd.oasis.opendocument.text"))
        return readOdt(file);
    if (const QString part = docxMainPart(file); !part.isEmpty())
        return readDocx(file, part);
    throw Refusal(Refusal::tr("It is an archive, a spreadsheet or a presentation. Unpack it, or export it as PDF or "
                              "CSV, and attach that."));
}

/// Keeps the first line's indentation.
QString withoutBlankEnds(QStringView text) {
    const QStringView words = text.trimmed();
    const qsizetype start = words.data() - text.data();
    return words.isEmpty()
               ? QString()
               : text.first(start + words.size()).sliced(text.first(start).lastIndexOf(u'\n') + 1).toString();
}

} // namespace

Attachment readAttachment(const QString& path, const std::stop_token& stop) {
    const QFileInfo info(path);
    if (info.isDir())
        throw Refusal(Refusal::tr("It is a folder. Attach the files in it."));
    if (!info.isFile())
        throw Refusal(Refusal::tr("There is no such file."));
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        throw Refusal(Refusal::tr("It could not be opened: %1.").arg(file.errorString()));

    const QByteArray start = file.peek(1024);
    const QString suffix = info.suffix().toUpper();
    if (start.startsWith("%PDF-") || (suffix == "PDF" && start.contains("%PDF-"))) {
        const QStringList pages = readPdf(path, stop);
        return {info.fileName(), pages.join(Attachment::pageBreak), static_cast<int>(pages.size())};
    }
    if (start.startsWith("{\\rtf"))
        throw Refusal(Refusal::tr("It is in Rich Text Format. Save it as DOCX, ODT or PDF, and attach that."));

    const bool isZip = start.startsWith("PK\3\4");
    const QString text = withoutBlankEnds(isZip ? readOffice(path) : readText(file, start));
    if (text.isEmpty())
        throw Refusal(isZip ? Refusal::tr("It has no text. If it holds scans, put them through text recognition (OCR).")
                            : Refusal::tr("It is empty."));
    if (!isZip && (suffix == "PDF" || suffix == "DOCX" || suffix == "ODT"))
        throw Refusal(
            Refusal::tr("It is named as %1, but holds something else, such as a web page. Download or save it "
                        "again.")
                .arg(suffix));
    return {info.fileName(), text};
}

QString pictureRefusal() {
    return Refusal::tr("It is a picture, and Parlor's models read only text. Describe it, or put it through text "
                       "recognition (OCR) and attach the text.");
}

} // namespace parlor::app
