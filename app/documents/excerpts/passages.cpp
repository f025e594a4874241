#include "app/documents/excerpts/passages.h"

#include "app/documents/excerpts/pieces.h"

#include <map>

namespace parlor::app {
namespace {

/// How many of the first fit, which is at least one.
template <typename Item>
qsizetype countFitting(const QList<Item>& items, int tokens, const CountTokens& count) {
    qsizetype taken = 0;
    while (taken < items.size() && (tokens -= tokensOf({items[taken].text}, count)) >= 0)
        ++taken;
    return std::min(std::max<qsizetype>(taken, 1), items.size());
}

Attachment excerptOfOneDocument(QList<Passage> passages, const CountTokens& count) {
    std::ranges::sort(passages, {}, &Passage::start);
    // Neighbours are joined, and so must lie side by side.
    QString texts;
    for (const Passage& passage : std::as_const(passages))
        texts += passage.text;
    QList<Piece> pieces;
    for (qsizetype at = 0; const Passage& passage : std::as_const(passages)) {
        pieces << Piece{QStringView(texts).sliced(at, passage.text.size()), passage.start, passage.page, passage.line};
        at += passage.text.size();
    }
    const Passage& any = passages.constFirst();
    return excerptOf({.name = any.name, .text = {}, .pageCount = any.pageCount}, pieces, 0, count);
}

} // namespace

Attachments excerptsOf(QList<Passage> passages, int tokens, const CountTokens& count) {
    passages.resize(countFitting(passages, tokens, count));
    std::map<qint64, QList<Passage>> byDocument;
    for (const Passage& passage : std::as_const(passages))
        byDocument[passage.document] << passage;
    Attachments excerpts;
    for (const Passage& passage : std::as_const(passages))
        if (const auto own = byDocument.extract(passage.document))
            excerpts << excerptOfOneDocument(own.mapped(), count);
    return excerpts;
}

Attachments openingPassages(const Attachments& documents, int tokens, const CountTokens& count) {
    Attachments excerpts;
    for (const Attachment& document : documents) {
        const int share = tokens / static_cast<int>(documents.size());
        if (const QList<Piece> pieces = cutUp(document, 0, share, count); !pieces.isEmpty())
            excerpts << excerptOf(document, pieces.first(countFitting(pieces, share, count)), 0, count);
    }
    return excerpts;
}

} // namespace parlor::app
