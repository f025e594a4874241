#include "app/documents/text/encodings.h"

#include <QHash>
#include <QStringDecoder>

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

namespace parlor::app {
namespace {

/// Empty if there is none.
QByteArray detectedEncoding(const QByteArray& bytes) {
    // ICU looks at a few kilobytes, and lines of ASCII tell it nothing.
    const auto telling = std::ranges::find_if(bytes, [](unsigned char byte) { return byte == 0 || byte >= 0x80; });
    const bool isWide = bytes.contains('\0');
    const QByteArray sample = bytes.mid(isWide ? 0 : bytes.lastIndexOf('\n', telling - bytes.begin()) + 1, 1 << 16);

    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
    ucsdet_setText(detector.getAlias(), sample.constData(), static_cast<int>(sample.size()), &status);
    int count = 0;
    const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
    for (int i = 0; i < count && U_SUCCESS(status); ++i) {
        // ICU offers UTF-16 for any bytes at all, with a low confidence.
        QByteArray name = ucsdet_getName(matches[i], &status);
        if (name.startsWith("UTF-16") || name.startsWith("UTF-32") ? ucsdet_getConfidence(matches[i], &status) >= 80
                                                                   : !isWide)
            return name;
    }
    return {};
}

/// Files that pass for these were saved by Windows in its superset of them, as the Encoding Standard has it.
QByteArray supersetOf(const QByteArray& encoding) {
    static const QHash<QByteArray, QByteArray> supersets{{"ISO-8859-1", "windows-1252"},
                                                         {"ISO-8859-9", "windows-1254"},
                                                         {"ISO-8859-8-I", "windows-1255"},
                                                         {"EUC-KR", "windows-949"}};
    return supersets.value(encoding, encoding);
}

bool isBinary(QChar character) {
    return character < u' ' && !QStringView(u"\b\t\n\v\f\r\x1A\x1B").contains(character);
}

} // namespace

std::optional<DecodedText> decodeText(const QByteArray& bytes) {
    QStringDecoder utf8(QStringDecoder::Utf8, QStringDecoder::Flag::Stateless);
    QString text = utf8(bytes);
    if (!utf8.hasError() && !text.contains(u'\0'))
        return DecodedText{text, {}};

    const QByteArray encoding = supersetOf(detectedEncoding(bytes));
    text = encoding.isEmpty() ? QString() : decodeAs(encoding.constData(), bytes);
    if (text.isEmpty() || text.contains(u'\0') || std::ranges::count_if(text, isBinary) * 100 > text.size())
        return std::nullopt;
    if (text.startsWith(QChar::ByteOrderMark))
        text.remove(0, 1);
    return DecodedText{text,
                       encoding == "UTF-8" ? QString() : QString::fromLatin1(encoding).replace("windows", "Windows"),
                       static_cast<int>(text.count(QChar::ReplacementCharacter))};
}

QString decodeAs(const char* encoding, QByteArrayView bytes) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUConverterPointer converter(ucnv_open(encoding, &status));
    QString text(2 * bytes.size(), Qt::Uninitialized);
    const int length =
        ucnv_toUChars(converter.getAlias(), reinterpret_cast<UChar*>(text.data()), static_cast<int>(text.size()),
                      bytes.data(), static_cast<int>(bytes.size()), &status);
    text.truncate(U_SUCCESS(status) ? length : 0);
    // Some converters put this control character for a single byte that they cannot read.
    return text.replace(u'\x1A', QChar::ReplacementCharacter);
}

} // namespace parlor::app
