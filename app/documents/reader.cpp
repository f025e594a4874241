#include "app/documents/reader.h"

#include "app/documents/archive.h"
#include "app/documents/pdf/pdf.h"
#include "app/documents/pdf/scans.h"
#include "app/documents/refusal.h"
#include "app/documents/text/encodings.h"
#include "app/documents/web/web_page.h"

#include <QFile>
#include <QFileInfo>
#include <QMimeDatabase>
#include <QRegularExpression>

namespace parlor::app {
namespace {

constexpr qsizetype mostFileBytes = 1'000'000'000;

/// For a file that is not text.
QString reasonAgainst(const QByteArray& start) {
    if (start.startsWith("\xD0\xCF\x11\xE0"))
        return Refusal::tr("It is an old Office file, or one with a password. Save it as DOCX, XLSX, PPTX or PDF "
                           "without a password, and attach that.");
    const QMimeType type = QMimeDatabase().mimeTypeForData(start);
    if (type.name().startsWith("audio/") || type.name().startsWith("video/"))
        return Refusal::tr("It is sound or video, which Parlor's models do not take. Attach a transcript.");
    return Refusal::tr("It is a binary file, or text with NUL characters in it. If it is text, save it without "
                       "them as UTF-8, and attach it again.");
}

/// Appends bytes until the source ends, or there are more than `most`.
void readOn(QIODevice& source, QByteArray& bytes, qsizetype most, const std::stop_token& stop) {
    bytes.reserve(std::min<qint64>(source.size(), most));
    QByteArray piece(1 << 16, Qt::Uninitialized);
    while (bytes.size() <= most) {
        if (stop.stop_requested())
            throw Cancelled();
        const qint64 count = source.read(piece.data(), piece.size());
        if (count < 0)
            throw Refusal(Refusal::tr("It could not be read: %1.").arg(source.errorString()));
        if (count == 0)
            return;
        bytes.append(piece.constData(), count);
    }
}

/// Keeps the first line's indentation.
QString withoutBlankEnds(QStringView text) {
    const QStringView words = text.trimmed();
    const qsizetype start = words.data() - text.data();
    return words.isEmpty()
               ? QString()
               : text.first(start + words.size()).sliced(text.first(start).lastIndexOf(u'\n') + 1).toString();
}

void readText(const QByteArray& bytes, Attachment& attachment) {
    std::optional<DecodedText> decoded = bytes.isEmpty() ? DecodedText() : decodeText(bytes);
    if (!decoded)
        throw Refusal(reasonAgainst(bytes.left(1024)));
    checkLength(decoded->text.size());
    attachment.text = withoutBlankEnds(decoded->text.replace("\r\n", "\n").replace(u'\r', u'\n'));
    attachment.encoding = decoded->encoding;
    attachment.omissions.add(Omission::Character, decoded->unreadable);
    if (attachment.text.isEmpty())
        throw EmptyFile();
    static const QStringList neverText{"PDF", "DOCX", "ODT", "XLSX", "ODS", "PPTX", "ODP", "EPUB"};
    if (const QString suffix = QFileInfo(attachment.name).suffix().toUpper(); neverText.contains(suffix))
        throw Refusal(Refusal::tr("It is named as %1, but holds something else, such as a web page. Download or save "
                                  "it again.")
                          .arg(suffix));
}

/// Counts the characters that could not be read, and refuses a document that has only placeholders.
void checkText(Attachment& attachment, const QString& adviceIfEmpty) {
    if (attachment.pageCount == 0)
        attachment.text = withoutBlankEnds(attachment.text);
    attachment.omissions.add(Omission::Character, static_cast<int>(attachment.text.count(QChar::ReplacementCharacter)));

    static const QRegularExpression placeholder(R"(\[(Picture|Embedded object|Sheet: .{0,100})\]|\s)");
    if (QString(attachment.text).remove(placeholder).isEmpty())
        throw Refusal((Refusal::tr("It has no text.") + u' ' + adviceIfEmpty + u' ' + attachment.leftOut()).trimmed());
}

void readWhole(QIODevice& source, QByteArray& bytes, qsizetype most, const std::stop_token& stop) {
    if (source.size() <= most)
        readOn(source, bytes, most, stop);
    if (std::max<qint64>(source.size(), bytes.size()) > most)
        throw Refusal(Refusal::tr("It is larger than %L1 MB. Attach a part of it.").arg(most / 1'000'000));
}

/// Without `scans`, it is the text alone.
Attachments readPages(const QString& name, const QByteArray& bytes, std::optional<Scans> scans,
                      const std::stop_token& stop) {
    Attachment document{name, {}};
    auto [texts, scanned] = readPdf(bytes, document.omissions, stop);
    const bool hasText = std::ranges::any_of(texts, [](const QString& text) { return !text.isEmpty(); });
    const bool isTooLong = scanned.size() > mostScannedPages;
    if (!scans || isTooLong || (hasText && scans != Scans::All))
        scanned.clear();
    if (!hasText && scanned.isEmpty()) {
        const QString reason =
            scans && isTooLong
                ? Refusal::tr("It is a scan of more than %1 pages. Attach a part of it, or put it through text "
                              "recognition (OCR) and attach the result.")
                      .arg(mostScannedPages)
                : Refusal::tr("It has no text that can be read, so it is probably a scan. Put it through text "
                              "recognition (OCR), and attach the result.");
        throw Refusal((reason + u' ' + document.omissions.description()).trimmed());
    }

    Attachments attachments;
    const QList<PictureFile> pictures = scanned.isEmpty() ? QList<PictureFile>() : drawPdfPages(bytes, scanned, stop);
    for (qsizetype index = 0; index < scanned.size(); ++index) {
        attachments << Attachment::from(
            texts.size() > 1 ? Refusal::tr("%1, page %2").arg(name, QString::number(scanned[index])) : name,
            pictures[index]);
        texts[scanned[index] - 1] = "[This page is a scan, and is given as a picture]";
    }
    document.text = texts.join(Attachment::pageBreak);
    document.pageCount = static_cast<int>(texts.size());
    if (hasText)
        attachments.prepend(document);
    return attachments;
}

Attachments read(const QString& name, QIODevice& source, std::optional<Scans> scans, const std::stop_token& stop) {
    QByteArray bytes = source.read(1024);
    if (bytes.startsWith("{\\rtf"))
        throw Refusal(Refusal::tr("It is in Rich Text Format. Save it as DOCX, ODT or PDF, and attach that."));
    if (PictureFile::startsLikeOne(bytes)) {
        if (!scans)
            throw Refusal(Refusal::tr("It is a picture, and has no text to give. Attach it for a model that sees."));
        readWhole(source, bytes, PictureFile::mostBytes, stop);
        return {Attachment::from(name, PictureFile(bytes).withoutMetadata())};
    }
    if (bytes.startsWith("%PDF-") || (name.endsWith(u".pdf", Qt::CaseInsensitive) && bytes.contains("%PDF-"))) {
        readWhole(source, bytes, mostFileBytes, stop);
        return readPages(name, bytes, scans, stop);
    }
    Attachment attachment{name, {}};
    if (bytes.startsWith("PK\3\4")) {
        readWhole(source, bytes, mostFileBytes, stop);
        readArchive(bytes, attachment, stop);
        checkText(attachment, Refusal::tr("If it holds scans, put them through text recognition (OCR)."));
    } else if (isWebPage(name, bytes)) {
        readWhole(source, bytes, mostPartBytes, stop);
        readWebPage(bytes, attachment, stop);
        checkText(attachment, Refusal::tr("If scripts draw the page, print it as PDF and attach that. To attach its "
                                          "source, end its name in .txt."));
    } else {
        // No encoding takes more than four bytes a character, so a file that is cut here is refused as too long.
        constexpr qsizetype mostTextBytes = 4 * (mostCharacters + 2);
        readOn(source, bytes, mostTextBytes, stop);
        readText(bytes, attachment);
    }
    return {attachment};
}

Attachments read(const QString& path, std::optional<Scans> scans, const std::stop_token& stop) {
    const QFileInfo info(path);
    if (info.isDir())
        throw Refusal(Refusal::tr("It is a folder. Attach the files in it."));
    if (!info.isFile())
        throw Refusal(Refusal::tr("There is no such file."));
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        throw Refusal(Refusal::tr("It could not be opened: %1.").arg(file.errorString()));
    return read(info.fileName(), file, scans, stop);
}

} // namespace

Attachment readAttachment(const QString& path, const std::stop_token& stop) {
    return read(path, std::nullopt, stop).constFirst();
}

Attachment readAttachment(const QString& name, QIODevice& source, const std::stop_token& stop) {
    return read(name, source, std::nullopt, stop).constFirst();
}

Attachments readAttachments(const QString& path, Scans scans, const std::stop_token& stop) {
    return read(path, scans, stop);
}

Attachments readAttachments(const QString& name, QIODevice& source, Scans scans, const std::stop_token& stop) {
    return read(name, source, scans, stop);
}

} // namespace parlor::app
