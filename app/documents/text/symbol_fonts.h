#pragma once

#include <QString>

namespace parlor::app {

/// Fonts that draw symbols in the place of letters.
enum class SymbolFont { None, Symbol, ZapfDingbats, Wingdings, Wingdings2, Other };

SymbolFont symbolFontNamed(const QString& name);

/// What the font draws for a byte. U+FFFD if that is not known.
QChar symbolAt(SymbolFont font, int code);

/// Text as the font shows it. Such fonts also answer to U+F020 to U+F0FF. Any other character for private use becomes
/// U+FFFD, since only its font knows what it is.
QString shownIn(SymbolFont font, QString text);

} // namespace parlor::app
