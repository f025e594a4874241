#include "app/documents/excerpts/pieces.h"

#include <QRegularExpression>

namespace parlor::app {
namespace {

qsizetype longestPiece(const Attachment& document, int tokens, const CountTokens& count) {
    const QString sample = QStringView(document.text).trimmed().left(2000).toString();
    return std::clamp<qsizetype>(sample.size() * tokens / 3 / std::max(count(sample), 1), 16, 900);
}

/// The length of the piece that starts a text.
qsizetype firstCut(QStringView text, qsizetype longest, bool hasPages) {
    const QString window = text.left(longest).toString();
    if (const qsizetype pageEnd = hasPages ? window.indexOf(Attachment::pageBreak) : -1; pageEnd >= 0)
        return pageEnd + 1;
    if (text.size() <= longest)
        return text.size();
    // In a PDF every line ends in a break, so a sentence's end counts for more.
    static const std::array ends{QRegularExpression(R"(\n\n)"), QRegularExpression(R"([.!?؟।]["'”’)]?\s|[。！？])"),
                                 QRegularExpression(R"(\n)"), QRegularExpression(R"(\s)")};
    for (const QRegularExpression& end : ends) {
        qsizetype cut = 0;
        for (const QRegularExpressionMatch& match : end.globalMatch(window))
            cut = match.capturedEnd();
        if (cut > longest / 3)
            return cut;
    }
    return longest - (text[longest].isLowSurrogate() ? 1 : 0);
}

/// Joins those that follow each other on a page.
QList<Piece> joined(const QList<Piece>& pieces) {
    QList<Piece> runs;
    for (const Piece& piece : pieces) {
        if (!runs.isEmpty() && runs.last().end() == piece.start && runs.last().page == piece.page)
            runs.last().text = QStringView(runs.last().text.begin(), piece.text.end());
        else
            runs << piece;
    }
    return runs;
}

/// Keeps the first line's indentation.
QString wordsOf(const Piece& piece) {
    const QStringView words = piece.text.trimmed();
    const qsizetype lineStart = QStringView(piece.text.begin(), words.begin()).lastIndexOf(u'\n') + 1;
    return QStringView(piece.text.begin() + lineStart, words.end()).toString();
}

QString linesOf(const Piece& piece) {
    const QStringView words = piece.text.trimmed();
    const qsizetype first = piece.line + QStringView(piece.text.begin(), words.begin()).count(u'\n');
    const qsizetype last = first + words.count(u'\n');
    return first == last ? QString::number(first) : QString("%1-%2").arg(first).arg(last);
}

} // namespace

QList<Piece> cutUp(const Attachment& document, qsizetype from, int tokens, const CountTokens& count) {
    const QStringView text = document.text;
    const qsizetype longest = longestPiece(document, tokens, count);
    QList<Piece> pieces;
    for (Piece piece{text.left(from)}; piece.end() < text.size();) {
        piece.page += document.pageCount > 0 ? static_cast<int>(piece.text.count(Attachment::pageBreak)) : 0;
        piece.line += static_cast<int>(piece.text.count(u'\n'));
        piece.start = piece.end();
        piece.text = text.sliced(piece.start, firstCut(text.sliced(piece.start), longest, document.pageCount > 0));
        if (!piece.text.trimmed().isEmpty())
            pieces << piece;
    }
    return pieces;
}

int tokensOf(const Piece& piece, const CountTokens& count) {
    constexpr int label = 8;
    return count(piece.text.toString()) + label;
}

Attachment excerptOf(const Attachment& document, const QList<Piece>& pieces, int instalment, const CountTokens& count) {
    Attachment excerpt{.name = document.name,
                       .text = {},
                       .pageCount = document.pageCount,
                       .use = Attachment::Use::Excerpt,
                       .instalment = instalment};
    if (document.pageCount > 0) {
        QStringList texts(document.pageCount);
        QList<int> pages;
        for (const Piece& run : joined(pieces)) {
            QString& text = texts[run.page - 1];
            if (text.isEmpty())
                pages << run.page;
            text += (text.isEmpty() ? "" : "\n…\n") + wordsOf(run);
        }
        excerpt.text = texts.join(Attachment::pageBreak);
        excerpt.pages = describePages(pages);
    } else {
        QStringList texts;
        QStringList lines;
        for (const Piece& run : joined(pieces)) {
            lines << linesOf(run);
            texts << (instalment > 0 ? QString() : "[Lines " + lines.last() + "]\n") + wordsOf(run);
        }
        lines.removeDuplicates();
        excerpt.text = texts.join("\n\n");
        excerpt.lines = lines.join(", ");
    }
    excerpt.tokens = count(excerpt.promptText());
    return excerpt;
}

Attachments instalmentAfter(const Attachments& documents, const Attachment& before, int tokens,
                            const CountTokens& count) {
    qint64 end = 0;
    for (const Attachment& document : documents) {
        const qint64 start = std::exchange(end, end + document.text.size());
        const QList<Piece> pieces = cutUp(document, std::max<qint64>(before.next - start, 0), tokens, count);
        if (pieces.isEmpty())
            continue;
        qsizetype taken = 1;
        int used = tokensOf(pieces.first(), count);
        while (taken < pieces.size() && (used += tokensOf(pieces[taken], count)) <= tokens)
            ++taken;
        Attachment excerpt = excerptOf(document, pieces.first(taken), before.instalment + 1, count);
        if (taken < pieces.size())
            excerpt.next = start + pieces[taken].start;
        else if (&document != &documents.last())
            excerpt.next = end;
        return {excerpt};
    }
    return {};
}

} // namespace parlor::app
