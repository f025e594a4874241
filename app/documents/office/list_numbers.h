#pragma once

#include "app/documents/text/symbol_fonts.h"

namespace parlor::app {

/// `format` is Word's name for it, such as "lowerRoman", or OpenDocument's sample of it, such as "i" or "01, 02, 03,
/// ...". One that is not known gives digits.
QString listNumber(int number, const QString& format);

/// A dash, unless the bullet says something, as a tick or an empty box does.
QString listBullet(const QString& bullet, SymbolFont font);

} // namespace parlor::app
