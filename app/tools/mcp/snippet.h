#pragma once

#include "app/tools/mcp/json.h"

/// JSON as people write and paste it.
namespace parlor::app::mcp {

struct TidyJson {
    QByteArray text; ///< Its lines are where they were, so that an error names the right one.
    bool hadComments = false;
};

/// Without comments, trailing commas and unusual spaces, and with plain quotes for those that a word processor curled.
TidyJson tidied(const QString& text);

/// The object that holds the servers of a file or a snippet, by their names; null if there is none.
Json* serversIn(Json& document);

/// The servers of what a README shows, by their names. Throws an Error if it has none.
Json serversOfSnippet(const QString& snippet);

} // namespace parlor::app::mcp
