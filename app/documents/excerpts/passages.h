#pragma once

#include "app/documents/attachment.h"
#include "app/documents/excerpts/token_counter.h"

namespace parlor::app {

/// A piece of a document that a search has found. Unlike a Piece, it needs the document no longer.
struct Passage {
    qint64 document = 0;
    QString name;
    int pageCount = 0;
    QString text;
    qsizetype start = 0;
    int page = 1;
    int line = 1;
    double score = 0;
};

/// The first passages, in about `tokens` at most: an excerpt for each document that has any, in the order of
/// their best.
Attachments excerptsOf(QList<Passage> passages, int tokens, const CountTokens& count);

/// The start of each document, for a question that matches nothing.
Attachments openingPassages(const Attachments& documents, int tokens, const CountTokens& count);

} // namespace parlor::app
