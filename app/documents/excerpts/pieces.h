#pragma once

#include "app/documents/attachment.h"
#include "app/documents/excerpts/token_counter.h"

namespace parlor::app {

/// A stretch of an attachment's text, within one page.
struct Piece {
    QStringView text;
    qsizetype start = 0;
    int page = 1;
    int line = 1;

    qsizetype end() const { return start + text.size(); }
};

/// All of the text from an offset on, in pieces of at most a third of `tokens` or so. They end with a paragraph or a
/// sentence where they can, and point into the document.
QList<Piece> cutUp(const Attachment& document, qsizetype from, int tokens, const CountTokens& count);

/// A piece's tokens, including those of the label that it may get in a prompt.
int tokensOf(const Piece& piece, const CountTokens& count);

/// Some of a document's pieces, in order. Passages, unlike an instalment, are labelled where they have no page.
Attachment excerptOf(const Attachment& document, const QList<Piece>& pieces, int instalment, const CountTokens& count);

/// The instalment of the documents that starts at Attachment::next of the one before, and has about `tokens` at most.
/// It is from one document, and is empty if nothing is left.
Attachments instalmentAfter(const Attachments& documents, const Attachment& before, int tokens,
                            const CountTokens& count);

} // namespace parlor::app
