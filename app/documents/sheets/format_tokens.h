#pragma once

#include <QList>
#include <QString>

namespace parlor::app {

/// A piece of a spreadsheet's format code, such as "0", "yyyy" or a quoted text.
struct FormatToken {
    QString code;  ///< In lower case. Empty for a text that is only shown.
    QString shown; ///< What it stands for where it has no other meaning.

    bool isDigit() const { return code == u"0" || code == u"#" || code == u"?"; }
};

using FormatTokens = QList<FormatToken>;

} // namespace parlor::app
