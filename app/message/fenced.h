#pragma once

#include <QString>

namespace parlor::app {

/// A block of code in Markdown, which nothing in the text can end.
inline QString fenced(const QString& text, QString language = {}) {
    QString fence = "```";
    while (text.contains(fence))
        fence += fence;
    return fence + language.remove(u'`').simplified() + u'\n' + text + u'\n' + fence;
}

} // namespace parlor::app
