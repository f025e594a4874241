#include "app/documents/text/encodings.h"

#include <QHash>
#include <QStringDecoder>

#include <uchardet.h>
#include <unicode/ucnv.h>

#include <memory>

namespace parlor::app {
namespace {

constexpr auto western = "WINDOWS-1252";

QByteArray encodingOf(const QByteArray& bytes, const QByteArray& declared) {
    if (const auto marked = QStringConverter::encodingForData(bytes))
        return QStringConverter::nameForEncoding(*marked);
    // A declaration that could be read as ASCII is wrong if it names a wide encoding.
    if (!declared.isEmpty() && decodeAs(declared.constData(), "text") == u"text")
        return declared.toUpper();
    const std::unique_ptr<uchardet, decltype(&uchardet_delete)> detector(uchardet_new(), uchardet_delete);
    uchardet_handle_data(detector.get(), bytes.constData(), bytes.size());
    uchardet_data_end(detector.get());
    return uchardet_get_charset(detector.get());
}

/// A file that is detected as one of these encodings was most likely saved by Windows, in its superset of that encoding
/// or, for the three obsolete ones, in its closest match.
QByteArray asSavedToday(const QByteArray& encoding) {
    static const QHash<QByteArray, QByteArray> today{{"ISO-8859-1", western}, {"ISO-8859-9", "WINDOWS-1254"},
                                                     {"UHC", "WINDOWS-949"},  {"MAC-CENTRALEUROPE", western},
                                                     {"IBM852", western},     {"ISO-8859-10", western}};
    return today.value(encoding, encoding);
}

bool isBinary(QChar character) {
    return character < u' ' && !QStringView(u"\b\t\n\v\f\r\x1A\x1B").contains(character);
}

} // namespace

std::optional<DecodedText> decodeText(const QByteArray& bytes, const QByteArray& declared) {
    QStringDecoder utf8(QStringDecoder::Utf8, QStringDecoder::Flag::Stateless);
    QString text = utf8(bytes);
    if (!utf8.hasError() && !text.contains(u'\0'))
        return DecodedText{text, {}};

    // The detector would take seconds over a large binary file.
    if (bytes.contains('\0') && !QStringConverter::encodingForData(bytes))
        return std::nullopt;
    QByteArray encoding = asSavedToday(encodingOf(bytes, declared));
    text = encoding.isEmpty() ? QString() : decodeAs(encoding.constData(), bytes);
    if (text.isEmpty() || text.contains(u'\0') || std::ranges::count_if(text, isBinary) * 100 > text.size())
        return std::nullopt;
    // If the Western encoding gives the same text, its name is shown, since more people know it.
    if (text == decodeAs(western, bytes))
        encoding = western;
    if (text.startsWith(QChar::ByteOrderMark))
        text.remove(0, 1);
    return DecodedText{text,
                       encoding == "UTF-8" ? QString() : QString::fromLatin1(encoding).replace("WINDOWS", "Windows"),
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
