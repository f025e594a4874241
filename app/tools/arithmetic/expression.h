#pragma once

#include <QString>

namespace parlor::app::arithmetic {

/// The value of arithmetic as people and small models write it, with a word on any rounding, and on how it read what
/// has two meanings. Throws an Error that says what is wrong.
QString calculate(const QString& expression);

} // namespace parlor::app::arithmetic
