#pragma once

#include <QRegularExpression>
#include <QString>

namespace parlor::app {

/// For an element's text, or an attribute in double quotes. HTML has no way to write a control character.
inline QString asHtmlText(const QString& text) {
    static const QRegularExpression control(R"([\x00-\x08\x0B\x0E-\x1F\x7F-\x9F])");
    return text.toHtmlEscaped().replace(control, QChar(QChar::ReplacementCharacter));
}

} // namespace parlor::app
