#pragma once

#include "app/documents/text/encodings.h"
#include "app/documents/web/style_sheet.h"

#include <stop_token>

namespace parlor::app {

class Omissions;

/// `charset` is the one that came with the page, if any. Throws a Refusal if the bytes are not text.
DecodedText decodeHtml(const QByteArray& bytes, const QByteArray& charset = {});

/// The text that a browser shows of parseHtml()'s tree. `linked` are the style sheets that the page does not hold.
QString htmlText(const XmlNode& page, QList<StyleSheet> linked, Omissions& omissions, const std::stop_token& stop);

} // namespace parlor::app
