#pragma once

#include "app/documents/attachment.h"
#include "app/documents/excerpts/token_counter.h"

namespace parlor::app {

/// The passages that best match a question by FTS5's ranking, in about `tokens` at most: an excerpt for each document
/// that has any. Throws an Error if SQLite cannot search. For any thread.
Attachments bestPassages(const Attachments& documents, const QString& question, int tokens, const CountTokens& count);

/// The start of each document, for a question that matches nothing.
Attachments openingPassages(const Attachments& documents, int tokens, const CountTokens& count);

} // namespace parlor::app
