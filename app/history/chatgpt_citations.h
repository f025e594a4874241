#pragma once

#include <QJsonObject>

namespace parlor::app {

struct CitedText {
    QString text;
    int lost = 0; ///< The marks that stood for nothing that the export has.
};

/// A reply of ChatGPT's with Markdown in place of the marks that its own window draws as links, names and lists.
CitedText withCitationsAsLinks(const QString& text, const QJsonObject& metadata);

} // namespace parlor::app
