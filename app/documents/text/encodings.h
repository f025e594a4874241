#pragma once

#include <QString>

#include <optional>

namespace parlor::app {

struct DecodedText {
    QString text;
    QString encoding; ///< Empty for UTF-8.
    int unreadable = 0;
};

/// In the encoding of its byte-order mark, or whichever uchardet finds. Empty if the bytes are not text.
std::optional<DecodedText> decodeText(const QByteArray& bytes);

/// `encoding` is one of ICU's names. What it does not define becomes U+FFFD.
QString decodeAs(const char* encoding, QByteArrayView bytes);

} // namespace parlor::app
