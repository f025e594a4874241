#include "app/content/attachments/reader.h"

#include "app/content/attachments/refusal.h"

#include <QFile>
#include <QFileInfo>
#include <QStringDecoder>

namespace parlor::app {
namespace {

QString readText(QFile& file) {
    checkLength(file.size() / 4);
    QStringDecoder decoder(QStringDecoder::Utf8, QStringDecoder::Flag::Stateless);
    QString text = decoder(file.readAll());
    if (text.contains(u'\0'))
        throw Refusal(Refusal::tr("It is a binary file. Attach text or source code."));
    if (decoder.hasError())
        throw Refusal(Refusal::tr("Its text is not UTF-8. Save it as UTF-8 in an editor, and attach it again."));
    checkLength(text.size());
    return text.replace("\r\n", "\n");
}

} // namespace

Attachment readAttachment(const QString& path, const std::stop_token& /*stop*/) {
    QFile file(path);
    if (!QFileInfo(path).isFile() || !file.open(QIODevice::ReadOnly))
        throw Refusal(Refusal::tr("It is not a file that can be read."));
    return {.name = QFileInfo(path).fileName(), .text = readText(file)};
}

QString pictureRefusal() {
    return Refusal::tr("It is a picture, and Parlor's models read only text. Describe it, or put it through text "
                       "recognition (OCR) and attach the text.");
}

} // namespace parlor::app
