#include "app/content/attachments/office_file.h"

#include "app/content/attachments/refusal.h"

#include <zip.h>

namespace parlor::app {
namespace {

constexpr qsizetype mostPartBytes = 100'000'000;
constexpr int mostDepth = 200;

[[noreturn]] void refuseAsDamaged() {
    throw Refusal(Refusal::tr("It is damaged or incomplete. Download or save it again."));
}

} // namespace

OfficeFile::OfficeFile(const QString& path)
    : archive_(zip_open(path.toUtf8().constData(), ZIP_RDONLY, nullptr), zip_discard) {
    if (!archive_)
        refuseAsDamaged();
}

QByteArray OfficeFile::bytes(const QString& part) const {
    const zip_int64_t index = zip_name_locate(archive_.get(), part.toUtf8().constData(), ZIP_FL_NOCASE);
    if (index < 0)
        return {};
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive_.get(), index, 0), zip_fclose);
    if (!file)
        refuseAsDamaged();
    // The size that the archive states may be false.
    QByteArray bytes;
    QByteArray piece(1 << 16, Qt::Uninitialized);
    while (const zip_int64_t count = zip_fread(file.get(), piece.data(), piece.size())) {
        if (count < 0)
            refuseAsDamaged();
        if (bytes.append(piece.constData(), count).size() > mostPartBytes)
            throw Refusal(
                Refusal::tr("It unpacks to more than %L1 MB. Attach a part of it.").arg(mostPartBytes / 1'000'000));
    }
    return bytes;
}

XmlPart::XmlPart(const OfficeFile& file, const QString& part) {
    const QByteArray bytes = file.bytes(part);
    reader_.addData(bytes);
    while (!bytes.isEmpty() && depth_ == 0)
        next();
}

QXmlStreamReader::TokenType XmlPart::next() {
    const QXmlStreamReader::TokenType token = reader_.readNext();
    depth_ += reader_.isStartElement() ? 1 : reader_.isEndElement() ? -1 : 0;
    if (reader_.hasError() || !reader_.entityDeclarations().isEmpty() || depth_ > mostDepth)
        refuseAsDamaged();
    return token;
}

void XmlPart::children(const std::function<void(const QString&)>& visit,
                       const std::function<void(QStringView)>& visitText) {
    const int own = depth_;
    while (own > 0 && depth_ >= own) {
        const QXmlStreamReader::TokenType token = next();
        if (token == QXmlStreamReader::StartElement && depth_ == own + 1)
            visit(reader_.name().toString());
        else if (token == QXmlStreamReader::Characters && depth_ == own && visitText)
            visitText(reader_.text());
    }
}

QString XmlPart::attribute(QStringView name) const {
    for (const QXmlStreamAttribute& each : reader_.attributes())
        if (each.name() == name)
            return each.value().toString();
    return {};
}

int XmlPart::number(QStringView name, int fallback, int most) const {
    bool isNumber = false;
    const int value = attribute(name).toInt(&isNumber);
    return isNumber ? std::clamp(value, 0, most) : fallback;
}

QString XmlPart::text() {
    QString all;
    children([](const QString&) {}, [&](QStringView piece) { all += piece; });
    return all;
}

void addLine(QString& text, const QString& line) {
    if (line.trimmed().isEmpty())
        return;
    checkLength(text.size() + line.size());
    text += text.isEmpty() ? line : u'\n' + line;
}

QString boxed(const QString& text) {
    return text.isEmpty() ? text : u'\n' + text + u'\n';
}

QString withoutOuterBreaks(QStringView paragraph) {
    while (paragraph.startsWith(u'\n'))
        paragraph = paragraph.sliced(1);
    while (paragraph.endsWith(u'\n'))
        paragraph.chop(1);
    return paragraph.toString();
}

QString tableRow(const QStringList& cells) {
    QString row = "|";
    for (const QString& cell : cells) {
        row += u' ' + cell.simplified().replace(u'|', "\\|") + " |";
        checkLength(row.size());
    }
    return row;
}

QString headingMark(int level) {
    return level > 0 ? QString(std::min(level, 6), u'#') + u' ' : QString();
}

QString listNumber(int number, QStringView style) {
    const bool isRoman = style == u"i" || style == u"I";
    if (number < 1 || number >= 4000 || (!isRoman && style != u"a" && style != u"A"))
        return QString::number(number);
    QString text;
    if (isRoman) {
        constexpr std::pair<int, const char*> numerals[] = {
            {1000, "m"}, {900, "cm"}, {500, "d"}, {400, "cd"}, {100, "c"}, {90, "xc"}, {50, "l"},
            {40, "xl"},  {10, "x"},   {9, "ix"},  {5, "v"},    {4, "iv"},  {1, "i"}};
        for (const auto& [value, numeral] : numerals)
            for (; number >= value; number -= value)
                text += numeral;
    } else {
        text = QString((number + 25) / 26, QChar(u'a' + (number - 1) % 26));
    }
    return style.front().isUpper() ? text.toUpper() : text;
}

} // namespace parlor::app
