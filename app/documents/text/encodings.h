#pragma once

#include <QString>

#include <optional>

namespace parlor::app {

struct DecodedText {
    QString text;
    QString encoding; ///< Empty for UTF-8.
    int unreadable = 0;
};

/// In UTF-8, or the encoding of its byte-order mark, or the one that it declares, or whichever uchardet finds. Empty if
/// the bytes are not text.
std::optional<DecodedText> decodeText(const QByteArray& bytes, const QByteArray& declared = {});

/// `encoding` is one of ICU's names. What it does not define becomes U+FFFD.
QString decodeAs(const char* encoding, QByteArrayView bytes);

} // namespace parlor::app
